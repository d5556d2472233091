// Every start of the host loads this file, so git and the workspaces are imported only when there is work for them.
import { existsSync } from "node:fs"
import { readdir, rm, stat } from "node:fs/promises"
import { join } from "node:path"
import { dataFolder, workspacesFolder } from "../base/paths.ts"
import { isWaitingForDisk } from "../journal/database.ts"
import { claimRun, releaseRun } from "../journal/ownership.ts"
import { appendEvent, KEEP_DAYS, openRuns, readRun, type StoredRun } from "../journal/runs.ts"
import type { Run, TaskState } from "../run/state.ts"
import type { Ending } from "../run/task.ts"

const GIVEN_UP = "cancelled after an interruption"

export function interruptedRuns(repository: string): StoredRun[] {
  return openRuns(repository, "interrupted").filter((run) => run.endedAt === undefined)
}

/** Ends a dead process's commands, and moves the work in its workspaces to the branches where a resume finds it. */
export async function cleanUpAfter({ id }: Run, { giveUp = false } = {}): Promise<void> {
  if (!claimRun(id)) return
  try {
    const run = readRun(id) as Run
    if (run.endedAt !== undefined) return
    // For a run that was left without this event, so that ending its tasks now adds nothing to their time.
    if (giveUp) appendEvent(run, { type: "cut-off" }, run.updatedAt)
    await (await import("../verify/command.ts")).endProcessesOf(id)
    const lastLife = run.updatedAt
    for (const state of [...run.tasks.values()].filter(({ outcome }) => !outcome))
      await cleanUpTask(run, state, giveUp, lastLife)
    if (giveUp) appendEvent(run, { type: "cancel-requested", detail: GIVEN_UP })
    if (giveUp || run.parent) appendEvent(run, { type: "ended" })
    if (giveUp && run.landing) await removeSpentMarkers(run.landing.checkout)
  } finally {
    releaseRun(id)
  }
}

/** A landing's marker is needed until the journal on disk says that each task of its run has ended. */
export async function removeSpentMarkers(checkout: string): Promise<void> {
  if (isWaitingForDisk()) return
  const { removeMarkers } = await import("../landing/markers.ts")
  await removeMarkers(
    checkout,
    (id) =>
      readRun(id)
        ?.tasks.values()
        .every(({ outcome }) => outcome) ?? true,
  )
}

async function cleanUpTask(run: Run, state: TaskState, giveUp: boolean, lastLife: number): Promise<void> {
  const { id: task, isolate, each, attempts } = state.task
  const { closeBranch, nameOf, placeOf } = await import("./task-branch.ts")
  const { outcomeOf, success } = await import("./run-task.ts")
  const { earlierLanding } = await import("../landing/markers.ts")
  const isApart = isolate && !each && !attempts
  const landed = isApart && (await earlierLanding(placeOf(run, state), nameOf(run, state), state))
  if (landed && giveUp) appendEvent(run, { type: "landed", task, ...landed })
  const kept = isApart ? await closeBranch({ ...run, wasResumed: true }, state) : undefined
  if (!giveUp) return
  const { editsLeftBy } = await import("./attempt/left-edits.ts")
  // A checkout too large to snapshot must not keep the run from ending.
  const changes = kept ?? (await editsLeftBy(run, state, lastLife).catch(() => undefined))
  const ending: Ending = landed ? success(state) : { status: "cancelled", detail: GIVEN_UP }
  appendEvent(run, { type: "finished", task, outcome: outcomeOf(state, ending, changes) })
}

/** Those of every project, since the user may never open one of them again. */
export async function removeOldFolders(): Promise<void> {
  await removeOldSnapshots()
  if (!existsSync(workspacesFolder())) return
  const { trimPool } = await import("../workspace/idle.ts")
  const { allPools } = await import("../workspace/pool.ts")
  for (const pool of await allPools()) await trimPool(pool, Infinity)
}

/** An unfinished run keeps its snapshots for a resume, and they go when the run itself would. */
async function removeOldSnapshots(): Promise<void> {
  const folder = dataFolder("snapshots")
  for (const name of await readdir(folder).catch(() => [])) {
    const age = Date.now() - (await stat(join(folder, name))).mtimeMs
    if (age > KEEP_DAYS * 86_400_000) await rm(join(folder, name), { recursive: true, force: true })
  }
}
