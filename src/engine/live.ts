import type { App } from "../app.ts"
import type { ModelChoice, Rule, ToolCall } from "../host/port.ts"
import { describeProblem } from "../journal/database.ts"
import { appendEvent } from "../journal/runs.ts"
import type { Phase, RunEvent } from "../run/events.ts"
import { applyEvent, type Run, type TaskState, taskStatus } from "../run/fold.ts"
import type { Cause, Ending, Task } from "../run/task.ts"
import type { Site } from "./attempt/site.ts"
import type { RouteRequest } from "./attempt/task-route.ts"
import type { Watchdog } from "./attempt/watchdog.ts"
import { createPool, type Seat } from "./pool.ts"

/** The session that started or resumed a run. Children take their model and their permissions from it. */
export type Caller = { sessionID: string; depth: number; model?: ModelChoice; rules: Rule[] } & Pick<ToolCall, "permit">

/** A run that this process is working on. */
export type LiveRun = {
  app: App
  run: Run
  caller: Caller
  /** The task whose child started this run. */
  parent?: LiveTask
  tasks: Map<string, LiveTask>
  rulesByAgent: Map<string, Rule[]>
  /** Resolves when every task has ended. Never rejects. */
  done: Promise<void>
  /** Set when the run must be left as it stands in the journal: the host is closing, or another process has it. */
  abandoned?: boolean
  /** Set when the whole run was cancelled. */
  cancelled?: boolean
}

export type LiveTask = {
  live: LiveRun
  state: TaskState
  /** Aborts with the task's Ending as its reason. */
  stop: AbortController
  seat: Seat
  priority: number
  /** Set once the task has first left the queue. */
  startedAt?: number
  /** The turn that a child of this task is taking. */
  turn?: { sessionID: string; watchdog: Watchdog; signal: AbortSignal }
  site?: Pick<Site, "close" | "afterStep">
  /** What the user must hear of when the task ends. */
  notices: Set<string>
  /** What a child had written when it was stopped. */
  partial?: string
  /** Messages from `steer` that wait for the child's next turn. */
  steering: string[]
  /** Called before a child uses a tool that may change files, with the paths that it names or its shell command. */
  beforeChange?(paths: string[], command?: string): Promise<void>
}

export const engine = {
  pool: createPool(),
  runs: new Map<string, LiveRun>(),
  tasksBySession: new Map<string, LiveTask>(),
}

/** The runs in this process, or those that one session started. */
export function liveRuns(sessionID?: string): LiveRun[] {
  return [...engine.runs.values()].filter((live) => sessionID === undefined || live.run.sessionID === sessionID)
}

/** The task that a child session is working on now. */
export function taskOfSession(sessionID: string): LiveTask | undefined {
  return engine.tasksBySession.get(sessionID)
}

/** A task, the task whose child started it, and so on up. */
export function lineage(task: LiveTask): LiveTask[] {
  return task.live.parent ? [task, ...lineage(task.live.parent)] : [task]
}

/** Every change to a run goes through here. A full disk costs the ability to resume, not the work. */
export function record(live: LiveRun, event: RunEvent): void {
  const at = Date.now()
  applyEvent(live.run, { ...event, at })
  if (live.abandoned) return
  try {
    appendEvent(live.run.id, event, at)
  } catch (error) {
    live.run.journalProblem ??= describeProblem(error)
  }
}

export function enterPhase({ live, state }: LiveTask, phase: Phase): void {
  if (!state.outcome && taskStatus(state) !== phase) record(live, { type: "phase", task: state.task.id, phase })
}

/** Says what the task waits for that the user could mend, or with undefined that it no longer does. */
export function holdUp({ live, state }: LiveTask, by: string | undefined): void {
  if (state.heldBy !== by) record(live, { type: "held", task: state.task.id, by })
}

export function routeRequest({ live, state }: LiveTask, task: Task = state.task): RouteRequest {
  return { runID: live.run.id, task, parentID: live.caller.sessionID, parentModel: live.caller.model, escalated: false }
}

/** Stops whatever the task is doing or waiting for. The first ending given is the one it gets. */
export function stopTask(task: LiveTask, ending: Ending): void {
  task.stop.abort(ending)
}

export function failure(cause: Cause, detail: string): Ending {
  return { status: "failed", cause, detail }
}

/** For the task's own code: ends it here. */
export function endTask(task: LiveTask, ending: Ending): never {
  stopTask(task, ending)
  throw task.stop.signal.reason
}

export function cancelRun(live: LiveRun, detail: string, taskID?: string): void {
  if (taskID === undefined) live.cancelled = true
  const items = (taskID && live.run.tasks.get(taskID)?.items) || []
  for (const [id, task] of live.tasks) {
    if (taskID === undefined || id === taskID || items.includes(id)) stopTask(task, { status: "cancelled", detail })
  }
}

/** Stops working on a run and leaves it interrupted, for a later resume. */
export function abandon(live: LiveRun): void {
  live.abandoned = true
  cancelRun(live, "OpenCode closed, or another process took the run over")
}
