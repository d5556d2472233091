// Cleans up a run whose process died.

import { keepRanges } from "../git/store.ts"
import { appendEvent } from "../journal/runs.ts"
import type { Run, TaskState } from "../run/state.ts"
import type { Changes, Ending } from "../run/task.ts"
import { endProcessesOf } from "../verify/command.ts"
import { storeOf } from "./landing/moves.ts"
import { unrecordedLandings } from "./landing/older-runs.ts"
import { closeStore } from "./retention.ts"
import { outcomeOf, success } from "./run-task.ts"
import { changeSince } from "./seen-changes.ts"
import { closeWork, rescueWork } from "./task-work.ts"

const GIVEN_UP = "cancelled after an interruption"

/** For a run that this process has claimed. With `giveUp` it is cancelled, and otherwise left for a resume. */
export async function cleanUpInterrupted(run: Run, giveUp: boolean): Promise<void> {
  // For a run that was left without this event, so that ending its tasks now adds nothing to their time.
  if (giveUp) appendEvent(run, { type: "cut-off" }, run.updatedAt)
  await endProcessesOf(run.id)
  if (run.landing && !run.line)
    for (const event of await unrecordedLandings(await storeOf(run), run)) appendEvent(run, event)
  for (const state of [...run.tasks.values()].filter(({ outcome }) => !outcome)) await cleanUpTask(run, state, giveUp)
  if (giveUp) appendEvent(run, { type: "cancel-requested", detail: GIVEN_UP })
  if (giveUp || run.parent) appendEvent(run, { type: "ended" })
  if (giveUp) await closeStore(run)
}

async function cleanUpTask(run: Run, state: TaskState, giveUp: boolean): Promise<void> {
  const { id: task, isolate, each, attempts } = state.task
  const isIsolated = isolate && !each && !attempts
  if (!giveUp) return isIsolated ? rescueWork({ ...run, wasResumed: true }, state) : undefined
  const changes = isIsolated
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
    const store = await storeOf(run)
    const range = await changeSince(store, { tree: from, large }, (path) => written.includes(path))
    await keepRanges(store, [range])
    return { ...known, seen: [...(known.seen ?? []), range] }
  } catch {
    return known
  }
}
