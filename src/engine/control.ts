import { listed } from "../base/format.ts"
import { checkoutOf, type Project } from "../base/project.ts"
import { appendEvent, listRuns, readRun, requestCancel, type StoredRun } from "../journal/runs.ts"
import { cancelParking } from "../routing/parking.ts"
import { type Run, type TaskState, waitsToArrive, withItems } from "../run/state.ts"
import { cancelRun, engine, record } from "./live.ts"
import { cleanUpAfter } from "./recovery.ts"

/** The project's run with this id or, with none, this checkout's latest that fits. Throws, saying what to do, when there is none. */
export function findRun(
  { repository, checkout }: Project,
  id: string | undefined,
  fits: (run: StoredRun) => boolean = () => true,
): StoredRun {
  const isHere = (stored: Run): boolean =>
    !checkout || (stored.landing?.checkout ?? checkoutOf(stored.directory)) === checkout
  const run = id ? readRun(id) : listRuns(repository).find((stored) => !stored.parent && isHere(stored) && fits(stored))
  if (run?.repository === repository) return run
  throw new Error(
    id
      ? `This project has no run ${id}. List the runs to see their ids.`
      : "This checkout has no run that fits. List the runs to see them.",
  )
}

export function hasTask(id: string | undefined): (run: Run) => boolean {
  return (run) => !id || run.tasks.has(id)
}

export function isResumable({ status, kind, subject, gate }: StoredRun): boolean {
  // It would judge the same change again, whatever has been mended since.
  if (subject && gate && !gate.skipped) return false
  return kind !== "fleet" && kind !== "turn" && status !== "running" && status !== "succeeded"
}

export function findTask(run: Run, id: string): TaskState {
  const state = run.tasks.get(id)
  if (!state) throw new Error(`${run.id} has no task "${id}". It has: ${listed([...run.tasks.keys()])}.`)
  return state
}

function isWithinReach(run: Run, state: TaskState): boolean {
  return !state.outcome || withItems(run, state).some(waitsToArrive)
}

/** Cancels a run, or one task of it, whichever process has it. Gives a sentence on what happened. */
export async function cancel(run: StoredRun, taskID?: string): Promise<string> {
  const subject = taskID ? `Task ${taskID} of ${run.id}` : run.id
  if (!taskID && cancelParking(run.sessionID, run.id) > 0 && run.endedAt) return `${run.id} will not wake by itself.`
  if (run.endedAt || (taskID && !isWithinReach(run, findTask(run, taskID)))) return `${subject} has ended already.`
  const live = engine.runs.get(run.id)
  if (live) cancelRun(live, "cancelled on request", taskID)
  else if (run.status === "running") requestCancel(run.id, taskID)
  else if (taskID) return `${subject} is not running: the run was interrupted.`
  else await cleanUpAfter(run, { giveUp: true })
  return `${subject} is cancelled.`
}

/**
 * Gets a message to a task, or to all whose work has not arrived: at its next step if it is working, else with its next turn.
 * Whichever process has the run passes it on, or the one that resumes it.
 */
export function steer(stored: StoredRun, message: string, taskID?: string): string {
  const live = engine.runs.get(stored.id)
  const run = live?.run ?? stored
  const states = taskID ? [findTask(run, taskID)] : [...run.tasks.values()]
  const listens = (state: TaskState): boolean => !state.task.remote && !state.task.isReview && isWithinReach(run, state)
  const tasks = run.endedAt ? [] : states.filter(listens).map(({ task }) => task.id)
  if (tasks.length === 0)
    throw new Error("Nothing was sent: a task that is remote, or has ended and has no work waiting, cannot be steered.")
  const id = crypto.randomUUID()
  for (const task of tasks) {
    const event = { type: "steered", task, id, message } as const
    if (live) record(live, event)
    else appendEvent(run, event)
  }
  const when = stored.status === "interrupted" ? "for when the run is resumed" : "to be read at the next step"
  return `Queued for ${listed(tasks)}, ${when}. The result warns of a message that was never read.`
}
