import type { LimitFunction } from "p-limit"
import type { App } from "../app.ts"
import { formatDuration } from "../base/format.ts"
import type { Store } from "../git/store.ts"
import type { ModelChoice, Rule, ToolCall } from "../host/port.ts"
import { appendEvent, isNotOwner } from "../journal/runs.ts"
import type { Holder, Phase, RunEvent } from "../run/events.ts"
import { applyEvent } from "../run/fold.ts"
import { countedMs, type Run, type TaskState, taskStatus } from "../run/state.ts"
import { type Budget, type Ending, failure, type Spending } from "../run/task.ts"
import type { CommandResult } from "../verify/command.ts"
import type { Findings } from "../workspace/findings.ts"
import type { Trials } from "./evidence/trials.ts"
import { createPool, type Seat } from "./pool.ts"
import type { Site } from "./task/site.ts"
import type { Accepted } from "./task/unreported.ts"
import type { Watchdog } from "./task/watchdog.ts"

/** A budget and what has been spent of it. Each run has one, and the runs of one user message share another. */
export type Account = { budget: Budget; spent: Spending }

/** The session that started or resumed a run. Children take their model and their permissions from it. */
export type Caller = Pick<ToolCall, "permit"> & {
  sessionID: string
  /** The user's own session, at the top of its ancestors. */
  rootID: string
  depth: number
  model?: ModelChoice
  rules: Rule[]
}

/** A run that this process is working on. What has happened in it is in `run`, and changes only through `record`. */
export type LiveRun = Readonly<{
  app: App
  run: Run
  caller: Caller
  /** That of the user's message, when a model started the run. */
  account?: Account
  /** The task whose child started this run. */
  parent?: LiveTask
  /** Aborts when the run must be left as it stands in the journal: the host is closing, or another process has it. */
  leave: AbortController
  /** Aborts when its tasks have ended, to stop what was begun ahead of need. */
  over: AbortController
  /** Opened on first use, so that a run which only reads starts no git. */
  store(): Promise<Store>
  /** One at a time changes the line, and one uses the gate's workspace. */
  lineQueue: LimitFunction
  gateQueue: LimitFunction
  trials: Trials
  /** Cleared whenever a task that may have changed the checkout ends. */
  findings: Findings
  /** The tasks that are mending a conflict in these files. */
  menders: Set<{ files: string[]; done: Promise<Holder> }>
  /** By agent. Working them out is slow next to starting a child. */
  childRules: Map<string, Rule[]>
  /** While the user's latest message has no `answer`, nothing is handed over. */
  hold: { answer?: PromiseWithResolvers<void> }
  /** Has the scheduler look at the run again. */
  changed(event: RunEvent): void
  /** Takes in what other processes have asked for. */
  takeRequests(): void
  /** Resolves when every task has ended. Never rejects. */
  done: Promise<void>
}>

/** A task that is under way. It holds no facts: those are events, and `state` is their fold. */
export type LiveTask = Readonly<{
  live: LiveRun
  state: Readonly<TaskState>
  /** Aborts with the task's Ending as its reason. */
  stop: AbortController
  seat: Seat
  priority: number
  /** The latest run of each of its commands, with the tests, which are too many for the journal. */
  results: Map<string, CommandResult>
  /** The ids of the messages that its child was sent in this turn, and that no request has held yet. */
  told: Set<string>
  /** Its latest model request, until the host reports what that cost. */
  step: { unreported?: Accepted }
}>

/** Whoever runs commands for a run: a task, or the run itself. */
export type Actor = Pick<LiveTask, "live" | "stop">

/** A child's turn, from the message that it is sent until its answer. */
export type ChildTurn = Readonly<{
  task: LiveTask
  agent: string
  sessionID: string
  site: Site
  watchdog: Watchdog
  signal: AbortSignal
}>

const MIN_LOOK_MS = 100

export const engine = {
  pool: createPool(),
  runs: new Map<string, LiveRun>(),
  turns: new Set<ChildTurn>(),
}

/** The runs in this process, or those that one session started. */
export function liveRuns(sessionID?: string): LiveRun[] {
  return [...engine.runs.values()].filter((live) => sessionID === undefined || live.run.sessionID === sessionID)
}

/** The task that a child session is working on now. */
export function taskOfSession(sessionID: string): LiveTask | undefined {
  return engine.turns.values().find((turn) => turn.sessionID === sessionID)?.task
}

export function turnOf(task: LiveTask): ChildTurn | undefined {
  return engine.turns.values().find((turn) => turn.task === task)
}

/** A task, the task whose child started it, and so on up. */
export function lineage(task: LiveTask): LiveTask[] {
  return task.live.parent ? [task, ...lineage(task.live.parent)] : [task]
}

/** Every change to a live run goes through here. One that this process no longer owns winds down in memory only. */
export function record(live: LiveRun, event: RunEvent): void {
  try {
    if (!isAbandoned(live)) appendEvent(live.run, event)
  } catch (error) {
    if (!isNotOwner(error)) throw error
    abandon(live)
  }
  if (isAbandoned(live)) applyEvent(live.run, { ...event, at: Date.now() })
  live.changed(event)
}

/** For an event that announces an effect: this throws unless the run is still ours. */
export function recordAhead(task: LiveTask, event: RunEvent): void {
  record(task.live, event)
  if (isAbandoned(task.live)) endTask(task, { status: "cancelled", detail: task.state.cancelled ?? "" })
}

/** The time limit runs from when the task first leaves the queue, but not while it waits to land. */
export function enterPhase(task: LiveTask, phase: Phase): void {
  const { live, state } = task
  if (state.outcome || taskStatus(state) === phase) return
  const isFirst = phase !== "queued" && !state.startedAt
  record(live, { type: "phase", task: state.task.id, phase })
  if (!isFirst) return
  const ms = Math.min(state.task.totalTimeoutMs ?? Infinity, live.app.config().safety.maxTaskMs)
  const look = (): void => {
    const left = ms - countedMs(state, Date.now())
    if (left > 0) timer = setTimeout(look, Math.max(left, MIN_LOOK_MS))
    else stopTask(task, failure("timeout", `not finished after ${formatDuration(ms)}`))
  }
  let timer = setTimeout(look, ms)
  task.stop.signal.addEventListener("abort", () => clearTimeout(timer))
  if (task.stop.signal.aborted) clearTimeout(timer)
}

/** Says what the task waits for that the user could mend, or with undefined that it no longer does. */
export function holdUp({ live, state }: LiveTask, by: string | undefined): void {
  if (!state.outcome && state.heldBy !== by) record(live, { type: "held", task: state.task.id, by })
}

export function notice({ live, state }: LiveTask, text: string): void {
  if (!state.notices.includes(text)) record(live, { type: "noticed", task: state.task.id, notice: text })
}

/** Stops whatever the task is doing or waiting for. The first ending given is the one it gets. */
export function stopTask(task: LiveTask, ending: Ending): void {
  task.stop.abort(ending)
}

/** For the task's own code: ends it here. */
export function endTask(task: LiveTask, ending: Ending): never {
  stopTask(task, ending)
  throw task.stop.signal.reason
}

export function cancelRun(live: LiveRun, detail: string, task?: string): void {
  if (live.run.endedAt === undefined) record(live, { type: "cancel-requested", task, detail })
}

/** Stops working on a run and leaves it interrupted, for a later resume. */
export function abandon(live: LiveRun): void {
  live.leave.abort()
  cancelRun(live, "OpenCode closed, or another process took the run over")
}

export function isAbandoned(live: LiveRun): boolean {
  return live.leave.signal.aborted
}
