import { overlap, type Scope, scopeOf } from "../base/globs.ts"
import { type Choice, contestOutcome, finalists, plainWinner, reasonToStop } from "./attempts.ts"
import type { RunEvent } from "./events.ts"
import { reasonToHalt } from "./failures.ts"
import { gather } from "./fan-out.ts"
import { missingWork } from "./result.ts"
import {
  groupsOf,
  isExcused,
  isUnderWay,
  itemsOf,
  needsGate,
  notTakenIn,
  predecessorsOf,
  type Run,
  type TaskState,
} from "./state.ts"
import { type Outcome, succeeded, type Task } from "./task.ts"

/** A model that is out again at each reset must not keep a run alive for ever. */
const MAX_WAKES = 3

const TURNING_POINTS: RunEvent["type"][] = [
  "finished",
  "expanded",
  "halted",
  "picked",
  "gated",
  "review-requested",
  "sent-back",
  "line",
  "handed-over",
  "woken",
  "cancel-requested",
]

export type Move =
  /** `expand` lists a task's items or attempts, and `judge` has a reviewer choose among its attempts. */
  | { kind: "start" | "expand" | "judge" | "wake"; task: string }
  | ({ kind: "pick"; task: string } & Choice)
  /** `halt` gives up the rest of a fan-out. */
  | { kind: "stop" | "halt"; task: string; detail: string }
  /** Ends a task that has nothing to run. */
  | { kind: "finish"; task: string; outcome: Outcome }
  /** Nothing is due before this time, unless an event comes. */
  | { kind: "sleep"; until: number }
  /**
   * With `gate`, all tasks have ended, and the final tree is to be checked and handed over. The other two are for a
   * task that waits for work from the other side: the line's is checked and handed over, or the checkout's taken in.
   */
  | { kind: "gate" | "hand-over" | "take-in" }
  /** With `wakeAt`, tasks are parked and the run is to be resumed then. */
  | { kind: "end"; wakeAt?: number }

/** No other event can change what `next` says. */
export function bearsOnNext({ type }: RunEvent): boolean {
  return TURNING_POINTS.includes(type)
}

/** What happens now. A task waits for its own needs only, never for a whole wave. */
export function next(run: Run, now: number): Move[] {
  if (run.endedAt !== undefined) return []
  const states = [...run.tasks.values()]
  const open = states.filter(({ outcome }) => !outcome)
  const halts = open.flatMap((state): Move | [] => {
    const detail = state.items && state.task.each && reasonToHalt(run, state)
    return detail ? { kind: "halt", task: state.task.id, detail } : []
  })
  // Alone, so that no item starts in the same breath.
  if (halts.length > 0) return halts
  const parked = states.flatMap((state) =>
    state.outcome?.status === "parked" &&
    !state.task.isReview &&
    !reasonToStop(run, state) &&
    !run.tasks.get(state.task.attemptOf ?? "")?.outcome &&
    !isExcused(run, state)
      ? [{ state, until: state.outcome.until }]
      : [],
  )
  const wakeable = parked.filter(({ state }) => state.wakes < MAX_WAKES)
  const wakes = wakeable.flatMap(({ state, until }): Move[] =>
    until <= now ? [{ kind: "wake", task: state.task.id }] : [],
  )
  const moves = [...wakes, ...afterMending(run, open, acrossEdges(run, open, movesOf(run, open, true)))]
  if (moves.length > 0 || open.some(isUnderWay)) {
    return wakeable.length > 0 && wakes.length === 0 ? [...moves, { kind: "sleep", until: earliest(wakeable) }] : moves
  }
  // All that is left waits for parked tasks, and nothing else keeps the run going.
  if (open.length > 0) return movesOf(run, open, false)
  if (!run.cancelled && needsGate(run)) return [{ kind: "gate" }]
  return [{ kind: "end", wakeAt: parked.length > 0 ? earliest(parked) : undefined }]
}

/**
 * Holds back the starts that need work from the other side, and asks for that first. Either way may take work off the
 * line, so meanwhile nothing may build on the line's work.
 */
function acrossEdges(run: Run, open: TaskState[], moves: Move[]): Move[] {
  if (!run.line) return moves
  const starting = (move: Move): TaskState | undefined => {
    const state = move.kind === "start" ? run.tasks.get(move.task) : undefined
    return state && !onlyEnds(state) ? state : undefined
  }
  const unmerged = notTakenIn(run.tasks.values())
  const handed = run.line.merges
    .filter(({ from, to }) => from !== to)
    .map(({ task }) => run.tasks.get(task) as TaskState)
  const waitsFor = (state: TaskState | undefined): boolean => {
    const others = state?.task.isolate ? unmerged : handed
    if (!state || others.length === 0) return false
    const sharesFiles = (other: TaskState): boolean =>
      Boolean(state.task.files && other.task.files) && overlap(scopeFor(run, state), scopeFor(run, other))
    return others.some(sharesFiles) || !new Set(others).isDisjointFrom(new Set(predecessorsOf(run, state)))
  }
  const waiting = new Set(moves.map(starting).filter(waitsFor))
  if (waiting.size === 0) return moves
  const buildsOnLine = (state: TaskState | undefined): boolean =>
    Boolean(state?.task.isolate && [state, ...groupsOf(run, state)].some(({ task }) => task.needs.length > 0))
  const rest = moves.filter((move) => !waiting.has(starting(move)) && !buildsOnLine(starting(move)))
  if (open.some((state) => state.merged || state.task.isReview || (isUnderWay(state) && buildsOnLine(state))))
    return rest
  return [...rest, { kind: [...waiting].some((state) => state?.task.isolate) ? "take-in" : "hand-over" }]
}

/**
 * Work that came off the line because it builds on a culprit's waits until that has ended. Merged sooner, its child
 * would resolve a conflict each time that the culprit's work went off or came back.
 */
function afterMending(run: Run, open: TaskState[], moves: Move[]): Move[] {
  const starting = new Set(moves.flatMap((move) => (move.kind === "start" ? move.task : [])))
  const menders = open.filter(
    (state) => state.sentBackAt && (isUnderWay(state) || (starting.has(state.task.id) && !state.answerStands)),
  )
  const files = new Set(menders.flatMap(({ changes }) => changes?.files ?? []))
  return moves.filter((move) => {
    const state = move.kind === "start" ? run.tasks.get(move.task) : undefined
    const onlyMerges = state?.candidate && state.answerStands && !onlyEnds(state)
    return !(onlyMerges && state.changes?.files.some((file) => files.has(file)))
  })
}

/** It starts only to close its work, so it waits for nothing. */
function onlyEnds({ cancelled, merged, landed }: TaskState): boolean {
  return Boolean(cancelled || merged || landed)
}

/** A scope is held from a task's start to its end, and by a contest for all its attempts. */
function movesOf(run: Run, open: TaskState[], waitsForParked: boolean): Move[] {
  const hasScope = ({ task }: TaskState): boolean => Boolean(task.files && !task.each && !task.attemptOf)
  const holders = open.filter((state) => hasScope(state) && (isUnderWay(state) || state.items))
  const held = new Set(holders.map((state) => scopeFor(run, state)))
  return open.flatMap((state) => {
    const move = moveOf(run, state, waitsForParked)
    const takesScope = (move?.kind === "start" || move?.kind === "expand") && hasScope(state) && !onlyEnds(state)
    if (!takesScope) return move ?? []
    const scope = scopeFor(run, state)
    if (!isBlocked(scope, held)) {
      held.add(scope)
      return move
    }
    const waiting: Outcome = { status: "skipped", detail: "a parked task holds its files", report: "" }
    return waitsForParked ? [] : { kind: "finish", task: state.task.id, outcome: waiting }
  })
}

function moveOf(run: Run, state: TaskState, waitsForParked: boolean): Move | undefined {
  const { task, items, report } = state
  const cancelled = reasonToStop(run, state)
  const { id } = task
  if (isUnderWay(state)) return cancelled ? { kind: "stop", task: id, detail: cancelled } : undefined
  const stateOf = (other: string): TaskState => run.tasks.get(other) as TaskState
  const hasEnded = (other: string): boolean => stateOf(other).outcome !== undefined
  const isSettled = (other: string): boolean =>
    hasEnded(other) && !(waitsForParked && !cancelled && stateOf(other).outcome?.status === "parked")

  if (items && !task.each) {
    const { winner } = state.picked ?? {}
    return contestMove(run, state, winner ? items.every(hasEnded) && isSettled(winner) : items.every(isSettled))
  }
  if (items)
    return items.every(isSettled) ? { kind: "finish", task: id, outcome: gather(state, items.map(stateOf)) } : undefined
  // One with work from an earlier try is started all the same, to save that and name it.
  if (cancelled && state.workspace) return { kind: "start", task: id }
  if (cancelled) return { kind: "finish", task: id, outcome: { status: "cancelled", detail: cancelled, report } }
  // What it needed had succeeded when it first ran, and may have been sent back since.
  if (state.landed || state.merged || (state.earlier && !task.isolate)) return { kind: "start", task: id }
  const whyUnmet = (need: TaskState): string | undefined =>
    succeeded(need.outcome) ? missingWork(run, need) : need.outcome?.status
  const unmet = task.needs.find((need) => isSettled(need) && whyUnmet(stateOf(need)))
  if (unmet) {
    const detail = `it needs ${unmet} (${whyUnmet(stateOf(unmet))})`
    return { kind: "finish", task: id, outcome: { status: "skipped", detail, report, changes: state.changes } }
  }
  if (!task.needs.every(isSettled) || !(task.after ?? []).every(hasEnded)) return undefined
  return { kind: task.each || task.attempts ? "expand" : "start", task: id }
}

function contestMove(run: Run, contest: TaskState, allEnded: boolean): Move | undefined {
  const { id: task } = contest.task
  const attempts = itemsOf(run, contest)
  if (!contest.picked && !contest.cancelled) {
    const choice = plainWinner(contest, attempts, allEnded)
    if (choice) return { kind: "pick", task, ...choice }
    if (allEnded && finalists(attempts).length > 1) return { kind: "judge", task }
  }
  return allEnded ? { kind: "finish", task, outcome: contestOutcome(contest, attempts) } : undefined
}

/** A fan-out compares each scope with hundreds of others, after each event. */
const scopes = new WeakMap<Task, Scope>()
/** What last stood in a scope's way most likely still does. */
const blockers = new WeakMap<Scope, Scope>()

function isBlocked(scope: Scope, held: Set<Scope>): boolean {
  const last = blockers.get(scope)
  const blocker = last && held.has(last) ? last : held.values().find((other) => overlap(scope, other))
  if (blocker) blockers.set(scope, blocker)
  return blocker !== undefined
}

function scopeFor({ folder }: Run, { task }: TaskState): Scope {
  const scope = scopes.get(task) ?? scopeOf(task.files ?? [], folder)
  scopes.set(task, scope)
  return scope
}

function earliest(parked: { until: number }[]): number {
  return Math.min(...parked.map(({ until }) => until))
}
