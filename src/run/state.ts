import type { ModelChoice, Usage } from "../host/port.ts"
import type { Batch, CheckResult, Gate, Line, Phase, RunPlan, TaskBranch, Wait, Whereabouts } from "./events.ts"
import { openFindings, type Review } from "./review.ts"
import {
  type Candidate,
  type Cause,
  type Changes,
  type Evidence,
  evidenceOf,
  isProof,
  type Outcome,
  type Range,
  type Spending,
  succeeded,
  type Task,
  type Write,
} from "./task.ts"

export type Span = { phase: Phase; from: number; to?: number }

/** What one agent spent on a task: its worker, a reviewer or, when `isDelegated`, a task of a run that it started. */
export type Charge = Usage & { agent: string; isDelegated: boolean }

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
  /** The checkout before its present try, and before its first. */
  baseline?: string
  firstBaseline?: string
  /** The files that were too large for that. */
  large?: string[]
  /** The line holds what it changed there. */
  isTakenIn?: boolean
  /** The files that it has written there by name, and each of those writes. */
  written?: string[]
  writes?: Write[]
  usage: Usage
  /** Some of that is our estimate, for a step that the host did not count. */
  isEstimated?: true
  usageByModel: Record<string, Usage>
  charges: Charge[]
  /** How many turns the child has finished, and its latest answer. */
  iterations: number
  report: string
  /** What it wrote in a later turn that did not finish. */
  partial?: string
  /** No check has rejected that answer, so a resume checks it instead of asking the child again. */
  answerStands?: boolean
  checks: (CheckResult & { at: number; iteration: number })[]
  startedRed?: { result: CheckResult; flaky?: true }
  /** That of its latest work. */
  evidence?: Evidence
  candidate?: Candidate
  /** Its place on the line, until that is handed over. */
  merged?: Range & { at: number }
  /** What the user has edited since its work began. No child is asked to settle a conflict with those edits. */
  usersFiles?: string[]
  advancing?: Range
  /** In its present try. `landings` has these and the earlier ones. */
  landed?: Range
  landings: (Range & { at: number })[]
  moved?: { to: Whereabouts; ranges?: Range[]; left?: string }
  isDiscarded?: boolean
  /** The later run that changed its files after it was judged. */
  outdatedBy?: string
  /** Those of its last outcome, which stand if it is skipped after it was opened again. */
  changes?: Changes
  /** How it had ended before it was sent back for breaking another's check. */
  earlier?: Outcome
  sentBackAt?: number[]
  /** Each time that it has failed, with the first line of why. */
  failures?: { at: number; cause: Cause; reason: string }[]
  notices: string[]
  /** What it waits for that the user could mend, such as a permission. */
  heldBy?: string
  /** The ids of the tasks that it fanned out to: items or attempts. */
  items?: string[]
  /** Why its items were stopped early. */
  halted?: string
  /** It was resumed after that, which is the user's word to try all the rest. */
  goesOn?: boolean
  /** An attempt that passed and was not chosen. Its outcome is `cancelled`, so that nothing builds on it. */
  isRunnerUp?: true
  picked?: { winner: string; why: string }
  job?: { id: string; usageBefore: Record<string, Usage> }
  outcome?: Outcome
  /** Its status and evidence before the gate had its say. */
  unjudged?: { status: "verified" | "done"; evidence?: Evidence }
  endedAt?: number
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
  /** Set once the final tree has been checked, until a task starts again. */
  gate?: Gate
  review: Review
  /** When the final tree's checks came to a result, which is more than once if they sent a task back. */
  gatedAt: number[]
  waits: (Wait & { at: number })[]
  /** When no process worked on it. The last has no end while the run is interrupted. */
  pauses: { from: number; to?: number }[]
  resumedAt: number[]
  batches: (Batch & { until: number })[]
  notices: string[]
  /** How many moves of the user's files the journal knows of. */
  moves: number
  /** The user has applied or undone work since the line began. */
  isLineOutdated?: boolean
  orchestrator?: Usage
}

export type TaskStatus = Outcome["status"] | Phase | "waiting"

export function isUnderWay({ spans, outcome }: TaskState): boolean {
  return !outcome && spans.length > 0 && spans.at(-1)?.to === undefined
}

export function taskStatus(state: TaskState): TaskStatus {
  const span = state.spans.at(-1)
  const idle = state.items && !state.task.each ? "working" : "waiting"
  return state.outcome?.status ?? (span && span.to === undefined ? span.phase : idle)
}

export function hasStarted({ spans, items }: Pick<TaskState, "spans" | "items">): boolean {
  return items !== undefined || spans.some(({ phase }) => phase !== "queued")
}

export type ShownStatus = TaskStatus | "interrupted"

/** What every view calls a task. The journal of a run whose process died still says "working" or "waiting". */
export function shownStatus(state: TaskState, isRunning: boolean): ShownStatus {
  if (state.outcome) return state.outcome.status
  if (!isRunning) return "interrupted"
  return state.items ? "working" : taskStatus(state)
}

/** How long the run had been worked on by then: the time since it began, without its pauses. */
export function runMs({ createdAt, pauses }: Pick<Run, "createdAt" | "pauses">, at: number): number {
  const paused = pauses.reduce((total, { from, to = at }) => total + Math.max(0, Math.min(at, to) - from), 0)
  return Math.max(0, at - createdAt - paused)
}

/** Time spent on the task itself, without queueing. For a run that is not live, pass its `updatedAt` as `now`. */
export function activeMs(state: TaskState, now: number): number {
  const active = state.spans.filter((span) => span.phase !== "queued")
  return active.reduce((total, span) => total + (span.to ?? now) - span.from, 0)
}

/** What goes against a task's time limit. */
export function countedMs({ spans, startedAt = 0 }: TaskState, now: number): number {
  const counted = spans.filter(({ phase, from }) => phase !== "landing" && from >= startedAt)
  return counted.reduce((total, span) => total + (span.to ?? now) - span.from, 0)
}

/** The tasks that count in a run's result. An attempt counts through the task that it competed for. */
export function countedTasks(run: Run): TaskState[] {
  return [...run.tasks.values()].filter(({ task }) => !task.attemptOf && !task.isReview)
}

/** Those for a tally, in which a fan-out counts through its items and not once more for itself. */
export function talliedTasks(run: Run): TaskState[] {
  return countedTasks(run).filter(({ task, items }) => !(task.each && items?.length))
}

export function itemsOf(run: Run, { items = [] }: TaskState): TaskState[] {
  return items.map((id) => run.tasks.get(id) as TaskState)
}

/** A task, its items or attempts, and theirs. */
export function withItems(run: Run, state: TaskState): TaskState[] {
  return [state, ...itemsOf(run, state).flatMap((item) => withItems(run, item))]
}

/** The tasks that fanned out to this one, nearest first. */
export function groupsOf(run: Run, { task: { id, attemptOf } }: TaskState): TaskState[] {
  const group = run.tasks.get(attemptOf ?? id.replace(/\[\d+\]$/, ""))
  return group?.items?.includes(id) ? [group, ...groupsOf(run, group)] : []
}

/** The tasks that must end before this one starts, and theirs, with items and attempts. */
export function predecessorsOf(run: Run, state: TaskState): TaskState[] {
  const before = (each: TaskState): TaskState[] =>
    [each, ...groupsOf(run, each)]
      .flatMap(({ task, items }) => [...task.needs, ...(items ? [] : (task.after ?? []))])
      .flatMap((id) => withItems(run, run.tasks.get(id) as TaskState))
  const found = new Set(before(state))
  // The items of one fan-out all wait for the same tasks.
  for (const each of found) if (groupsOf(run, each).length === 0) for (const other of before(each)) found.add(other)
  return [...found]
}

/** The tasks that need one of these, directly or not, with their items and attempts. */
export function dependantsOf(run: Run, states: TaskState[]): TaskState[] {
  const needed = new Set(states.flatMap((state) => [state, ...groupsOf(run, state)]).map(({ task }) => task.id))
  const withNeeds = [...run.tasks.values()].filter((state) => state.task.needs.length > 0)
  const found = new Set<TaskState>()
  for (const id of needed) {
    for (const state of withNeeds.filter(({ task }) => task.needs.includes(id))) {
      needed.add(state.task.id)
      for (const each of withItems(run, state)) found.add(each)
    }
  }
  return [...found]
}

/** The tasks in the checkout whose changes the line lacks. */
export function notTakenIn(states: Iterable<TaskState>): TaskState[] {
  return [...states].filter((state) => !state.task.isolate && !state.items && !state.isTakenIn && changedAt(state))
}

export function unheardBy({ steering }: Pick<TaskState, "steering">): TaskState["steering"] {
  return steering.filter(({ heard }) => !heard)
}

/** Its work is on the line and not yet with the user, so it can still be cancelled or steered. */
export function waitsToArrive({ merged }: TaskState): boolean {
  return merged !== undefined && merged.from !== merged.to
}

/** The tasks that were cancelled or steered after they had merged, and must come off the line for that. */
export function recalledTasks(run: Run): TaskState[] {
  const isCancelled = (state: TaskState): boolean =>
    Boolean(state.cancelled) && !groupsOf(run, state).some(({ halted }) => halted)
  return [...run.tasks.values()].filter(
    (state) => waitsToArrive(state) && (isCancelled(state) || unheardBy(state).length > 0),
  )
}

export function tipOf({ base, merges }: Line): string {
  return merges.at(-1)?.to ?? base
}

/** An attempt that may not land, or not yet. */
export function isContender(run: Run, { task }: TaskState): boolean {
  return task.attemptOf !== undefined && run.tasks.get(task.attemptOf)?.picked?.winner !== task.id
}

/** An item that its fan-out has succeeded without. */
export function isExcused(run: Run, state: TaskState): boolean {
  return groupsOf(run, state).some(({ task, outcome }) => task.atLeast !== undefined && succeeded(outcome))
}

/** The tasks that a resume runs again. */
export function unfinishedTasks(run: Run): TaskState[] {
  const hasLost = ({ task }: TaskState): boolean =>
    (run.tasks.get(task.attemptOf ?? "")?.picked?.winner ?? task.id) !== task.id
  return [...run.tasks.values()].filter(
    (state) =>
      !succeeded(state.outcome) &&
      !hasLost(state) &&
      !isExcused(run, state) &&
      (!state.task.isReview || run.review.request),
  )
}

/** The tasks whose own work their check has proved. */
export function provenTasks(run: Run): TaskState[] {
  return [...run.tasks.values()].filter(
    (state) =>
      !state.items && isProof(evidenceOf(state.outcome)) && !isContender(run, state) && state.moved?.to !== "out",
  )
}

/** When the task last changed the line or what the user has, if it did. */
export function changedAt({ task, items, merged, landings, outcome, endedAt }: TaskState): number | undefined {
  if (task.isolate || items) return merged && merged.from !== merged.to ? merged.at : landings.at(-1)?.at
  return outcome?.changes?.files.length ? endedAt : undefined
}

export function needsGate(run: Run): boolean {
  if (run.gate) return false
  const hasChanges = Boolean(run.gateCommands?.length) && run.tasks.values().some(changedAt)
  return Boolean(
    run.check ||
      run.subject ||
      (run.reviewer && run.tasks.values().some(changedAt)) ||
      run.line?.merges.length ||
      hasChanges ||
      provenTasks(run).length > 0,
  )
}

/** All its tasks have ended, and their work is being judged or reviewed. */
export function isAtGate(run: Run): boolean {
  const isPaused = run.pauses.some(({ to }) => to === undefined)
  const haveEnded = run.tasks.values().every(({ outcome, task }) => outcome || task.isReview)
  return run.endedAt === undefined && !isPaused && haveEnded && needsGate(run)
}

/** Why the project's gate says nothing of the final tree, if it does not. */
export function whyNoVerdict({ gate, gateRefusal, gateCommands }: Run): string | undefined {
  if (gate?.skipped) return gateCommands?.length ? gate.skipped : undefined
  if (gateRefusal) return "the gate was not permitted"
  return gate?.verdicts?.some(({ outcome }) => outcome === "timed-out") ? "the gate passed its time limit" : undefined
}

export function allSucceeded(run: Run): boolean {
  if (run.subject && (run.subject.isAdvisory || !run.gate || run.gate.skipped))
    return Boolean(run.gate && !run.gate.skipped)
  if (openFindings(run.review).length > 0) return false
  const isGatePassed = run.gate && !run.gate.skipped ? run.gate.breakages.length === 0 : !run.check
  const isSettled = (state: TaskState): boolean => succeeded(state.outcome) || isExcused(run, state)
  return isGatePassed && !run.line?.merges.length && countedTasks(run).every(isSettled)
}
