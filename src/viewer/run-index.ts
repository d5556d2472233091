// The page asks again after every event of any run, so nothing here reads an event twice if it can help it.
import { rows } from "../journal/database.ts"
import { followRun } from "../journal/follow.ts"
import { isAlive } from "../journal/ownership.ts"
import { type RunRow, readRun, type StoredRun } from "../journal/runs.ts"
import { wholeValue } from "../run/failures.ts"
import { type ProjectName, projectNames } from "./projects.ts"
import { type RunSummary, summarizeRun } from "./run-view.ts"

/** A fold holds all reports and outputs of its run. */
const MAX_FOLDS = 24

/** `project` is a path. Without `nested`, a run that a task started is left to its parent's page. */
export type RunFilter = { project?: string; status?: string; text?: string; nested: boolean }

type Row = RunRow & { sequence: number }
type Digest = { revision: string; summary: RunSummary; text: string }

const folds = new Map<string, () => StoredRun | undefined>()
const digests = new Map<string, Digest>()
const parents = new Map<string, string | null>()

/** The run as it is now. Callers share it, so it is for reading only. */
export function currentRun(id: string): StoredRun | undefined {
  const follow = folds.get(id) ?? followRun(id)
  folds.delete(id)
  folds.set(id, follow)
  if (folds.size > MAX_FOLDS) folds.delete(folds.keys().next().value as string)
  return follow()
}

export function allProjects(): Map<string, ProjectName> {
  return projectNames(rows<RunRow>("SELECT DISTINCT repository FROM runs").map(({ repository }) => repository))
}

/** Newest first. A run fits a text if it has all the words: in its title, id or path, or in a task's name. */
export function* findRuns({ project, status, text = "", nested }: RunFilter): Generator<RunSummary> {
  const all = rows<Row>(
    "SELECT *, (SELECT max(seq) FROM events WHERE run = runs.id) AS sequence FROM runs ORDER BY created DESC, rowid DESC",
  )
  const ids = new Set(all.map(({ id }) => id))
  for (const cache of [digests, parents]) for (const id of cache.keys()) if (!ids.has(id)) cache.delete(id)
  const projects = projectNames(all.map(({ repository }) => repository))
  const words = text.toLowerCase().split(/\s+/)
  for (const row of all) {
    const own = projects.get(row.repository) as ProjectName
    if ((project && own.path !== project) || (!nested && ids.has(parentOf(row.id) ?? ""))) continue
    const digest = digestOf(row, own)
    if (digest && (!status || digest.summary.status === status) && words.every((word) => digest.text.includes(word)))
      yield digest.summary
  }
}

/** The runs that this one's tasks started, oldest first. */
export function nestedRuns({ id, repository, createdAt }: StoredRun): StoredRun[] {
  const sql = "SELECT id FROM runs WHERE repository = ? AND created >= ? ORDER BY created, rowid"
  return rows<RunRow>(sql, repository, createdAt).flatMap((row) =>
    parentOf(row.id) === id ? (currentRun(row.id) ?? []) : [],
  )
}

function digestOf(row: Row, project: ProjectName): Digest | undefined {
  const isRunning = isAlive(row)
  const revision = `${row.sequence} ${isRunning} ${project.name}`
  if (digests.get(row.id)?.revision === revision) return digests.get(row.id)
  const run = isRunning ? currentRun(row.id) : readRun(row.id)
  if (!run) return undefined
  const names = [...run.tasks.values()].flatMap(({ task }) => [task.id, wholeValue(task), task.description])
  const text = [run.id, run.title, run.directory, project.path, ...names].join("\n").toLowerCase()
  const digest = { revision, summary: summarizeRun(run, project), text }
  digests.set(row.id, digest)
  return digest
}

function parentOf(id: string): string | null {
  const sql = "SELECT body ->> '$.plan.parent.run' AS parent FROM events WHERE run = ? ORDER BY seq LIMIT 1"
  if (!parents.has(id)) parents.set(id, rows<{ parent: string | null }>(sql, id)[0]?.parent ?? null)
  return parents.get(id) ?? null
}
