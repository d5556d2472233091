import { randomBytes } from "node:crypto"
import type { RunEvent, RunPlan, Stamped } from "../run/events.ts"
import { allSucceeded, applyEvent, newRun, type Run } from "../run/fold.ts"
import { describeProblem, despiteDamage, journal } from "./database.ts"
import { claimRun, isAlive, type Owner } from "./ownership.ts"

export const KEEP_DAYS = 30
const KEEP_RUNS = 200

export type RunStatus = "running" | "interrupted" | "succeeded" | "unfinished"

export type StoredRun = Run & { repository: string; status: RunStatus }

type RunRow = Owner & { id: string; repository: string }

/** Stores a new run, owned by this process. One that cannot be stored still runs. */
export function createRun(repository: string, plan: RunPlan): Run {
  const run = newRun(`run_${randomBytes(5).toString("hex")}`, plan, Date.now())
  const store = (): void => {
    journal()
      .db.query("INSERT INTO runs (id, repository, created) VALUES (?, ?, ?)")
      .run(run.id, repository, run.createdAt)
    claimRun(run.id)
    appendEvent(run.id, { type: "created", plan }, run.createdAt)
    prune(repository)
  }
  try {
    despiteDamage(() => journal().db.transaction(store).immediate())
    return { ...run, journalProblem: journal().problem }
  } catch (error) {
    return { ...run, journalProblem: describeProblem(error) }
  }
}

export function appendEvent(id: string, event: RunEvent, at: number = Date.now()): void {
  const { db } = journal()
  db.transaction(() => {
    db.query("INSERT INTO events (run, at, type, body) VALUES (?, ?, ?, ?)").run(
      id,
      at,
      event.type,
      JSON.stringify(event),
    )
    if (event.type !== "ended" && event.type !== "resumed") return
    db.query("UPDATE runs SET ended = ? WHERE id = ?").run(event.type === "ended" ? at : null, id)
  }).immediate()
}

export function readRun(id: string): StoredRun | undefined {
  const row = journal().db.query<RunRow, [string]>("SELECT * FROM runs WHERE id = ?").get(id)
  return row ? fold(row) : undefined
}

/** Newest first, read one at a time. With no repository, the runs of all. */
export function* listRuns(repository?: string): Generator<StoredRun> {
  const rows = journal()
    .db.query<RunRow, [string | null]>(
      "SELECT * FROM runs WHERE repository = coalesce(?, repository) ORDER BY created DESC, rowid DESC",
    )
    .all(repository ?? null)
  for (const row of rows) {
    const run = fold(row)
    if (run) yield run
  }
}

/** Runs that are running or whose process died, newest first. Cheap, because ended runs are not read. */
export function openRuns(repository: string): StoredRun[] {
  return journal()
    .db.query<RunRow, [string]>("SELECT * FROM runs WHERE repository = ? AND ended IS NULL ORDER BY created DESC")
    .all(repository)
    .flatMap((row) => fold(row) ?? [])
}

/** Grows with every event of any run: a reader polls this to learn that something changed. */
export function latestSequence(): number {
  return journal().db.query<{ seq: number | null }, []>("SELECT max(seq) AS seq FROM events").get()?.seq ?? 0
}

export function cancelRequests(id: string, afterSequence: number): { task?: string }[] {
  return journal()
    .db.query<{ body: string }, [string, number]>(
      "SELECT body FROM events WHERE run = ? AND seq > ? AND type = 'cancel-requested'",
    )
    .all(id, afterSequence)
    .map((row) => JSON.parse(row.body))
}

function fold(row: RunRow): StoredRun | undefined {
  const [first, ...rest] = journal()
    .db.query<{ at: number; body: string }, [string]>("SELECT at, body FROM events WHERE run = ? ORDER BY seq")
    .all(row.id)
    .map(({ at, body }): Stamped => ({ ...JSON.parse(body), at }))
  if (first?.type !== "created") return undefined
  const run = newRun(row.id, first.plan, first.at)
  for (const event of rest) applyEvent(run, event)
  return { ...run, repository: row.repository, status: statusOf(run, row) }
}

function statusOf(run: Run, owner: Owner): RunStatus {
  if (run.endedAt === undefined) return isAlive(owner) ? "running" : "interrupted"
  return allSucceeded(run) ? "succeeded" : "unfinished"
}

/** Only age removes a run that never ended. */
function prune(repository: string): void {
  const { db } = journal()
  db.query("DELETE FROM runs WHERE coalesce(heartbeat, created) < ?").run(Date.now() - KEEP_DAYS * 86_400_000)
  db.query(
    `DELETE FROM runs WHERE ended IS NOT NULL AND id IN
       (SELECT id FROM runs WHERE repository = ? ORDER BY created DESC LIMIT -1 OFFSET ?)`,
  ).run(repository, KEEP_RUNS)
}
