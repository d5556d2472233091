import type { ModelChoice, Usage } from "../host/port.ts"
import type { CheckResult, Phase, RunPlan, TaskBranch } from "./events.ts"
import { type Candidate, type Outcome, type Spending, succeeded, type Task } from "./task.ts"

export type Span = { phase: Phase; from: number; to?: number }

export type TaskState = {
  task: Task
  spans: Span[]
  /** When it left the queue in its present try. Its time limit runs from then. */
  startedAt?: number
  /** Why it is to stop. */
  cancelled?: string
  steering: { id: string; message: string; heard?: true }[]
  escalated?: true
  /** How often it was woken from parking within the run. */
  wakes: number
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
  /** What it wrote in a later turn that did not finish. */
  partial?: string
  /** No check has rejected that answer, so a resume checks it instead of asking the child again. */
  answerStands?: boolean
  checks: (CheckResult & { at: number; iteration: number })[]
  candidate?: Candidate
  advancing?: { from: string; to: string }
  landed?: { from: string; to: string }
  notices: string[]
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
  /** The most that one step has used, by model. */
  largestSteps: Record<string, Usage>
  /** Set when the whole run was cancelled. */
  cancelled?: true
  wasResumed?: true
  orchestrator?: Usage
}

export type TaskStatus = Outcome["status"] | Phase | "waiting"

export function isUnderWay({ spans, outcome }: TaskState): boolean {
  return !outcome && spans.length > 0 && spans.at(-1)?.to === undefined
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
