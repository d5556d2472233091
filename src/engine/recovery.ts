// Every start of the host loads this file, so git and the workspaces are imported only when there is work for them.
import { existsSync } from "node:fs"
import { allWorkspacesFolders, storeFolder } from "../base/paths.ts"
import { claimRun, releaseRun } from "../journal/ownership.ts"
import { appendEvent, openRuns, readRun, type StoredRun } from "../journal/runs.ts"
import type { Run, TaskState } from "../run/state.ts"
import type { Changes, Ending } from "../run/task.ts"

const GIVEN_UP = "cancelled after an interruption"

export function interruptedRuns(repository: string): StoredRun[] {
  return openRuns(repository, "interrupted").filter((run) => run.endedAt === undefined)
}

/** Ends a dead process's commands and its move of the user's files, and saves the work in its workspaces for a resume. */
export async function cleanUpAfter({ id }: Pick<Run, "id">, { giveUp = false } = {}): Promise<void> {
  if (!claimRun(id)) return
  try {
    const run = readRun(id) as Run
    await recoverMovesOf(run)
    if (run.endedAt !== undefined) return
    // For a run that was left without this event, so that ending its tasks now adds nothing to their time.
    if (giveUp) appendEvent(run, { type: "cut-off" }, run.updatedAt)
    await (await import("../verify/command.ts")).endProcessesOf(id)
    const { storeOf } = await import("./landing/moves.ts")
    const { unrecordedLandings } = await import("./landing/older-runs.ts")
    if (run.landing && !run.line)
      for (const event of await unrecordedLandings(await storeOf(run), run)) appendEvent(run, event)
    for (const state of [...run.tasks.values()].filter(({ outcome }) => !outcome)) await cleanUpTask(run, state, giveUp)
    if (giveUp) appendEvent(run, { type: "cancel-requested", detail: GIVEN_UP })
    if (giveUp || run.parent) appendEvent(run, { type: "ended" })
    if (giveUp) await (await import("./retention.ts")).closeStore(run)
  } finally {
    releaseRun(id)
  }
}

/** For a run that this process has claimed. */
export async function recoverMovesOf(run: Run): Promise<void> {
  if (existsSync(storeFolder(run.id, "moves"))) await (await import("./landing/moves.ts")).recoverMoves(run)
}

async function cleanUpTask(run: Run, state: TaskState, giveUp: boolean): Promise<void> {
  const { id: task, isolate, each, attempts } = state.task
  const { closeWork, rescueWork } = await import("./task-work.ts")
  const { outcomeOf, success } = await import("./run-task.ts")
  const { storeOf } = await import("./landing/moves.ts")
  const isApart = isolate && !each && !attempts
  if (!giveUp) return isApart ? rescueWork({ ...run, wasResumed: true }, state) : undefined
  const changes = isApart
    ? await closeWork(await storeOf(run), { ...run, wasResumed: true }, state)
    : await writtenInPlace(run, state)
  const ending: Ending = state.landed || state.merged ? success(state) : { status: "cancelled", detail: GIVEN_UP }
  appendEvent(run, { type: "finished", task, outcome: outcomeOf(state, ending, changes) })
}

/** What its file tools wrote, as the files are now. Undo goes by each write, so this only gives it a diff. */
async function writtenInPlace(run: Run, state: TaskState): Promise<Changes | undefined> {
  const { written, baseline: from, large = [], changes } = state
  const known = written && { alteredTests: [], ...changes, files: written }
  if (!known || !from) return known
  try {
    const store = await (await import("./landing/moves.ts")).storeOf(run)
    const { changeSince } = await import("./seen-changes.ts")
    const range = await changeSince(store, { tree: from, large }, (path) => written.includes(path))
    await (await import("../git/store.ts")).keepRanges(store, [range])
    return { ...known, seen: [...(known.seen ?? []), range] }
  } catch {
    return known
  }
}

/** Those of every project, since the user may never open one of them again. An undo or apply that was killed is ended too. */
export async function removeOldFolders(repository: string): Promise<void> {
  const { trimStore, runsMidMove } = await import("./retention.ts")
  for (const id of await runsMidMove()) if (readRun(id)?.repository === repository) await cleanUpAfter({ id })
  await trimStore()
  if (!allWorkspacesFolders().some(existsSync)) return
  const { trimPool } = await import("../workspace/idle.ts")
  const { allPools } = await import("../workspace/pool.ts")
  for (const pool of await allPools()) await trimPool(pool, Infinity)
}
