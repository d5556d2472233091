import { rm } from "node:fs/promises"
import type { App } from "../app.ts"
import { messageOf } from "../base/errors.ts"
import { releaseRun, renewClaim } from "../journal/ownership.ts"
import { cancelRequests, latestSequence } from "../journal/runs.ts"
import { allSucceeded, type Run, type TaskState } from "../run/fold.ts"
import { chainLengths, earlierTasks, inDependencyOrder, MAX_TASKS } from "../run/graph.ts"
import { type FanOut, type Outcome, succeeded } from "../run/task.ts"
import { parkRun } from "./attempt/task-route.ts"
import { expand, gather } from "./fan-out.ts"
import { snapshotFolder } from "./folders.ts"
import {
  abandon,
  type Caller,
  cancelRun,
  engine,
  type LiveRun,
  type LiveTask,
  record,
  stopTask,
  taskOfSession,
} from "./live.ts"
import { endingFor, runTask } from "./run-task.ts"

const POLL_MS = 1000

/** Works on a run that this process has claimed, until each of its tasks has ended. */
export function execute(app: App, run: Run, caller: Caller): LiveRun {
  const ordered = inDependencyOrder([...run.tasks.values()].map((state) => state.task))
  const chains = chainLengths(ordered)
  const parent = taskOfSession(run.sessionID)
  const live: LiveRun = { app, run, caller, parent, tasks: new Map(), rulesByAgent: new Map(), done: Promise.resolve() }
  // Deeper runs go first, because their parents are waiting; then the longest chain.
  for (const state of run.tasks.values())
    enlist(live, state, run.depth * 2 * MAX_TASKS + (chains.get(state.task.id) ?? 1))
  engine.runs.set(run.id, live)

  // A task waits for its own needs only, never for a whole wave.
  const endings = new Map<string, Promise<void>>()
  for (const task of ordered) {
    const earlier = Promise.all(earlierTasks(task).map((id) => endings.get(id)))
    endings.set(task.id, settle(live.tasks.get(task.id) as LiveTask, earlier))
  }

  const stopWatching = watchJournal(live)
  live.done = Promise.all(endings.values())
    .then(() => conclude(live))
    .catch((error) => app.host.log("error", `Could not close ${run.id}: ${messageOf(error)}`))
    .finally(() => {
      stopWatching()
      engine.runs.delete(run.id)
    })
  return live
}

function enlist(live: LiveRun, state: TaskState, priority: number): LiveTask {
  const task = {
    live,
    state,
    priority,
    stop: new AbortController(),
    seat: engine.pool.seat(),
    steering: [],
    notices: new Set<string>(),
  }
  live.tasks.set(state.task.id, task)
  return task
}

async function settle(task: LiveTask, earlier?: Promise<unknown>): Promise<void> {
  const { live, state } = task
  if (state.outcome) return
  await earlier
  const outcome = withoutRunning(task) ?? (await (state.task.each ? fanOut(task, state.task.each) : runTask(task)))
  record(live, { type: "finished", task: state.task.id, outcome })
  // Ends its timer.
  stopTask(task, outcome)
}

/** After a resume the items are tasks like any other, and have ended by the time this is called. */
async function fanOut(task: LiveTask, each: FanOut): Promise<Outcome> {
  const { live, state } = task
  const items = (): TaskState[] => (state.items ?? []).map((id) => live.run.tasks.get(id) as TaskState)
  if (state.items) return gather(items())
  try {
    const tasks = await expand(task, each)
    task.stop.signal.throwIfAborted()
    record(live, { type: "expanded", task: state.task.id, tasks })
  } catch (error) {
    return { ...endingFor(task, error), report: "" }
  }
  await Promise.all(items().map((item) => settle(enlist(live, item, task.priority))))
  return gather(items())
}

function withoutRunning({ live, state, stop }: LiveTask): Outcome | undefined {
  if (stop.signal.aborted) return { ...stop.signal.reason, report: state.report }
  const unmet = state.task.needs.find((id) => !succeeded(live.run.tasks.get(id)?.outcome))
  if (!unmet) return undefined
  return { status: "skipped", detail: `it needs ${unmet} (${live.run.tasks.get(unmet)?.outcome?.status})`, report: "" }
}

async function conclude(live: LiveRun): Promise<void> {
  record(live, { type: "ended" })
  releaseRun(live.run.id)
  const resets = [...live.run.tasks.values()].flatMap(({ outcome }) =>
    outcome?.status === "parked" ? [outcome.until] : [],
  )
  if (resets.length > 0 && !live.parent && !live.cancelled) {
    parkRun(live.app, { runID: live.run.id, sessionID: live.run.sessionID, until: Math.min(...resets) })
  }
  if (live.run.landing) await (await import("./after-isolation.ts")).afterIsolation(live)
  const hasSnapshots = live.run.tasks.values().some((state) => state.baseline)
  if (hasSnapshots && allSucceeded(live.run)) await rm(snapshotFolder(live.run.id), { recursive: true, force: true })
}

/** Shows other processes that this one is alive, and acts on what they asked for. */
function watchJournal(live: LiveRun): () => void {
  let seen = latestSequence()
  const timer = setInterval(() => {
    try {
      if (!renewClaim(live.run.id)) return abandon(live)
      const latest = latestSequence()
      for (const { task } of cancelRequests(live.run.id, seen)) cancelRun(live, "cancelled by the user", task)
      seen = latest
    } catch (error) {
      live.app.host.log("warn", `Could not reach the journal: ${messageOf(error)}`)
    }
  }, POLL_MS)
  return () => clearInterval(timer)
}
