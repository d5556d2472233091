import type { ModelChoice, Usage } from "../host/port.ts"
import type { CheckResult, Phase, RunPlan, Stamped, TaskBranch } from "./events.ts"
import { type Outcome, type Spending, succeeded, type Task } from "./task.ts"

export type Span = { phase: Phase; from: number; to?: number }

export type TaskState = {
  task: Task
  spans: Span[]
  sessionID?: string
  /** The latest session that is known to have received the task. */
  briefed?: string
  routes: { at: number; model: ModelChoice; reasons: string[]; reviewer?: true }[]
  workspace?: TaskBranch
  baseline?: string
  usage: Usage
  usageByModel: Record<string, Usage>
  /** How many turns the child has finished, and its latest answer. */
  iterations: number
  report: string
  /** No check has rejected that answer, so a resume checks it instead of asking the child again. */
  answerStands?: boolean
  checks: (CheckResult & { at: number; iteration: number })[]
  advancing?: { from: string; to: string }
  /** What it waits for that the user could mend, such as a permission. */
  heldBy?: string
  /** The ids of the tasks that it fanned out to. */
  items?: string[]
  job?: { id: string; usageBefore: Record<string, Usage> }
  outcome?: Outcome
}

export type Run = Omit<RunPlan, "tasks"> & {
  id: string
  createdAt: number
  updatedAt: number
  endedAt?: number
  tasks: Map<string, TaskState>
  spent: Spending
  /** Why the journal lacks this run, or a part of it. */
  journalProblem?: string
}

export type TaskStatus = Outcome["status"] | Phase | "waiting"

export function newRun(id: string, plan: RunPlan, at: number): Run {
  const tasks = new Map(plan.tasks.map((task) => [task.id, newTaskState(task)]))
  return { ...plan, id, createdAt: at, updatedAt: at, tasks, spent: { tokens: 0, cost: 0, unpricedTokens: 0 } }
}

function newTaskState(task: Task): TaskState {
  const usage = { tokens: 0, cost: 0 }
  return { task, spans: [], routes: [], usage, usageByModel: {}, iterations: 0, report: "", checks: [] }
}

/** One step of the fold. It changes `run` in place, so that a live run pays the same for each event. */
export function applyEvent(run: Run, event: Stamped): void {
  if (event.type === "created" || event.type === "cancel-requested") return
  if (event.type === "ended") run.endedAt = event.at
  else if (event.type === "resumed") {
    Object.assign(run, { endedAt: undefined, sessionID: event.sessionID, budget: event.budget })
    if (event.setup !== undefined) run.setup = event.setup
    for (const state of run.tasks.values()) {
      closeSpan(state, run.updatedAt)
      state.heldBy = undefined
      const held = state.outcome?.status === "parked" || state.outcome?.status === "skipped"
      if (event.parkedOnly ? held : !succeeded(state.outcome)) state.outcome = undefined
    }
  } else {
    const state = run.tasks.get(event.task)
    if (state) applyTaskEvent(run, state, event)
  }
  run.updatedAt = event.at
}

function applyTaskEvent(run: Run, state: TaskState, event: Stamped): void {
  switch (event.type) {
    case "phase":
      closeSpan(state, event.at)
      state.spans.push({ phase: event.phase, from: event.at })
      break
    case "session":
      state.sessionID = event.sessionID
      break
    case "briefed":
      state.briefed = event.sessionID
      break
    case "routed":
      state.routes.push({ at: event.at, model: event.model, reasons: event.reasons, reviewer: event.reviewer })
      break
    case "workspace":
      state.workspace = event.workspace
      break
    case "baseline":
      state.baseline = event.tree
      break
    case "spent":
      state.usageByModel[event.model] ??= { tokens: 0, cost: 0 }
      for (const total of [run.spent, state.usage, state.usageByModel[event.model] as Usage]) {
        total.tokens += event.usage.tokens
        total.cost += event.usage.cost
      }
      if (event.usage.cost === 0) run.spent.unpricedTokens += event.usage.tokens
      break
    case "answered":
      state.iterations += 1
      state.report = event.report
      state.answerStands = !event.rejected
      break
    case "checked":
      state.checks.push({ ...event.result, at: event.at, iteration: state.iterations })
      if (!event.result.passed) state.answerStands = false
      break
    case "advancing":
      state.advancing = { from: event.from, to: event.to }
      break
    case "held":
      state.heldBy = event.by
      break
    case "expanded":
      addItems(run, state, event.tasks)
      break
    case "job":
      state.job = event.id ? { id: event.id, usageBefore: structuredClone(state.usageByModel) } : undefined
      break
    case "finished":
      closeSpan(state, event.at)
      state.outcome = event.outcome
      break
  }
}

/** The items are listed right before their task, which from now on waits for them. */
function addItems(run: Run, group: TaskState, tasks: Task[]): void {
  group.items = tasks.map((task) => task.id)
  group.task = { ...group.task, after: group.items }
  const states = [...run.tasks.values()].flatMap((state) =>
    state === group ? [...tasks.map(newTaskState), group] : [state],
  )
  run.tasks.clear()
  for (const state of states) run.tasks.set(state.task.id, state)
}

function closeSpan(state: TaskState, at: number): void {
  const last = state.spans.at(-1)
  if (last) last.to ??= at
}

export function taskStatus(state: TaskState): TaskStatus {
  const span = state.spans.at(-1)
  return state.outcome?.status ?? (span && span.to === undefined ? span.phase : "waiting")
}

/** Time spent on the task itself, without queueing. For a run that is not live, pass its `updatedAt` as `now`. */
export function activeMs(state: TaskState, now: number): number {
  const active = state.spans.filter((span) => span.phase !== "queued")
  return active.reduce((total, span) => total + (span.to ?? now) - span.from, 0)
}

export function allSucceeded(run: Run): boolean {
  return run.tasks.values().every((state) => succeeded(state.outcome))
}
