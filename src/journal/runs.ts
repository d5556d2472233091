import { randomBytes } from "node:crypto"
import { codeOf } from "../base/errors.ts"
import { REQUESTS, type RunEvent, type RunPlan, type Stamped } from "../run/events.ts"
import { applyEvent, newRun } from "../run/fold.ts"
import { objectionTo } from "../run/objection.ts"
import { allSucceeded, type Run } from "../run/state.ts"
import { atomically, isWaitingForDisk, journal, rows, write } from "./database.ts"
import { asOwner, isAlive, isTakenOver, type Owner, self } from "./ownership.ts"

export const KEEP_DAYS = 30
const KEEP_RUNS = 200

export type RunStatus = "running" | "interrupted" | "succeeded" | "unfinished" | "cancelled"

export type StoredRun = Run & { repository: string; status: RunStatus }

export type RunRow = Owner & { id: string; repository: string }
type EventRow = { at: number; body: string }

export function newRunID(): string {
  return `run_${randomBytes(5).toString("hex")}`
}

/** Stores a new run, owned by this process. */
export function createRun(repository: string, plan: RunPlan, id = newRunID()): Run {
  const run = newRun(id, plan, Date.now())
  atomically(() => {
    write(
      "INSERT INTO runs VALUES (?1, ?2, ?3, NULL, ?4, ?5, ?3)",
      run.id,
      repository,
      run.createdAt,
      asOwner(),
      process.pid,
    )
    insert(run.id, { type: "created", plan }, run.createdAt)
    prune(repository)
  })
  return run
}

/**
 * The one way in which a run changes: the event is checked, stored, and applied to `run`. Only the process that owns
 * the run may append anything but a request.
 */
export function appendEvent(run: Run, event: RunEvent, at: number = Date.now()): void {
  const objection = objectionTo(run, event)
  if (objection) throw new Error(`Cannot record "${event.type}": ${objection}.`)
  atomically(() => {
    if (!REQUESTS.includes(event.type) && isTakenOver(run.id)) {
      throw Object.assign(new Error(`This process does not own ${run.id}.`), { code: "NOT_OWNER" })
    }
    insert(run.id, event, at)
  })
  applyEvent(run, { ...event, at })
}

export function isNotOwner(error: unknown): boolean {
  return codeOf(error) === "NOT_OWNER"
}

/** Asks whichever process has a run to cancel it, or one task of it. */
export function requestCancel(id: string, task?: string): void {
  const run = readRun(id)
  if (run && run.endedAt === undefined) appendEvent(run, { type: "cancel-requested", task })
  if (isWaitingForDisk()) throw new Error(`The request cannot reach the run yet. ${journal().problem}`)
}

/** What has been asked of a run since it last started, and after that point of `latestSequence`. */
export function requestsOf(id: string, after = 0): Stamped[] {
  const sql = `SELECT at, body FROM events WHERE run = ?1 AND type IN (SELECT value FROM json_each(?2))
    AND seq > (SELECT coalesce(max(seq), 0) FROM events WHERE run = ?1 AND type = 'resumed') AND seq > ?3 ORDER BY seq`
  return rows<EventRow>(sql, id, JSON.stringify(REQUESTS), after).map(stamped)
}

export function readRun(id: string): StoredRun | undefined {
  const [row] = rows<RunRow>("SELECT * FROM runs WHERE id = ?", id)
  return row && fold(row)
}

/** Newest first, read one at a time. With no repository, the runs of all. */
export function* listRuns(repository?: string): Generator<StoredRun> {
  const sql = "SELECT * FROM runs WHERE repository = coalesce(?, repository) ORDER BY created DESC, rowid DESC"
  for (const row of rows<RunRow>(sql, repository ?? null)) {
    const run = fold(row)
    if (run) yield run
  }
}

/** The runs of one chat, or of one kind, newest first. A month's runs are thousands, so no others are read. */
export function runsWith<Key extends "sessionID" | "kind">(repository: string, key: Key, value: Run[Key]): StoredRun[] {
  const sql = `SELECT * FROM runs WHERE repository = ? AND EXISTS
    (SELECT 1 FROM events WHERE run = runs.id AND type IN ('created', 'resumed') AND instr(body, ?))
    ORDER BY created DESC, rowid DESC`
  return rows<RunRow>(sql, repository, `"${key}":${JSON.stringify(value)}`)
    .flatMap((row) => fold(row) ?? [])
    .filter((run) => run[key] === value)
}

/** Runs that are running or whose process died, newest first. Cheap, because no others are read. */
export function openRuns(repository: string, status?: "running" | "interrupted"): StoredRun[] {
  const sql = "SELECT * FROM runs WHERE repository = ? AND ended IS NULL ORDER BY created DESC"
  return rows<RunRow>(sql, repository)
    .filter((row) => !status || isAlive(row) === (status === "running"))
    .flatMap((row) => fold(row) ?? [])
}

/** Runs that had not ended by that time, newest first. */
export function runsSince(repository: string, time: number): StoredRun[] {
  const sql = "SELECT * FROM runs WHERE repository = ?1 AND coalesce(ended, ?2) >= ?2 ORDER BY created DESC"
  return rows<RunRow>(sql, repository, time).flatMap((row) => fold(row) ?? [])
}

/** Grows with every event of any run: a reader polls this to learn that something changed. */
export function latestSequence(): number {
  return rows<{ seq: number | null }>("SELECT max(seq) AS seq FROM events")[0]?.seq ?? 0
}

/** The statements name the owner too, because after a full disk they run again, later. */
function insert(id: string, event: RunEvent, at: number): void {
  const owner = REQUESTS.includes(event.type) ? null : self
  write(
    "INSERT INTO events (run, at, type, body) SELECT id, ?, ?, ? FROM runs WHERE id = ? AND owner IS coalesce(?, owner)",
    ...[at, event.type, JSON.stringify(event), id, owner],
  )
  if (event.type !== "ended" && event.type !== "resumed") return
  write("UPDATE runs SET ended = ? WHERE id = ? AND owner = ?", event.type === "ended" ? at : null, id, self)
}

function stamped({ at, body }: EventRow): Stamped {
  return { ...JSON.parse(body), at }
}

function fold(row: RunRow): StoredRun | undefined {
  const [first, ...rest] = rows<EventRow>("SELECT at, body FROM events WHERE run = ? ORDER BY seq", row.id).map(stamped)
  if (first?.type !== "created") return undefined
  const run = newRun(row.id, first.plan, first.at)
  for (const event of rest) applyEvent(run, event)
  return stored(run, row)
}

export function stored(run: Run, row: RunRow): StoredRun {
  const status = statusOf(run, row)
  return { ...(status === "interrupted" ? asLastSeen(run, row) : run), repository: row.repository, status }
}

/** A dead owner worked on until its last heartbeat, which no event says until the run is claimed again. */
export function asLastSeen(run: Run, { owner, heartbeat }: Owner): Run {
  const isNoted = owner === null || run.pauses.some(({ to }) => to === undefined)
  return isNoted ? run : { ...run, updatedAt: Math.max(run.updatedAt, heartbeat ?? 0) }
}

/** Where the run's clock stands. */
export function clockOf({ status, endedAt, updatedAt }: StoredRun): number {
  return status === "running" ? Date.now() : (endedAt ?? updatedAt)
}

function statusOf(run: Run, owner: Owner): RunStatus {
  if (run.endedAt === undefined) return isAlive(owner) ? "running" : "interrupted"
  if (allSucceeded(run)) return "succeeded"
  return run.cancelled ? "cancelled" : "unfinished"
}

/** Every project's runs, oldest first. */
export function runIDs(): { id: string; ended: number | null }[] {
  return rows("SELECT id, ended FROM runs ORDER BY created")
}

export function forgetRun(id: string): void {
  write("DELETE FROM runs WHERE id = ? AND ended IS NOT NULL AND owner IS NULL", id)
}

/** Their number removes only runs that ended and changed nothing, so that many searches cost nobody an undo. */
function prune(repository: string): void {
  write("DELETE FROM runs WHERE coalesce(heartbeat, created) < ?", Date.now() - KEEP_DAYS * 86_400_000)
  write(
    `DELETE FROM runs WHERE ended IS NOT NULL AND id IN
       (SELECT id FROM runs WHERE repository = ? ORDER BY created DESC LIMIT -1 OFFSET ?)
       AND NOT EXISTS (SELECT 1 FROM events WHERE run = runs.id AND type IN ('workspace', 'baseline', 'wrote'))`,
    repository,
    KEEP_RUNS,
  )
}
