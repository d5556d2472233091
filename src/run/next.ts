import type { RunEvent } from "./events.ts"
import { gather } from "./fan-out.ts"
import { isUnderWay, type Run, type TaskState } from "./state.ts"
import { type Outcome, succeeded } from "./task.ts"

/** A model that is out again at each reset must not keep a run alive for ever. */
const MAX_WAKES = 3

export type Move =
  /** `expand` lists the items of an `each`. `tell` passes on steering to a task that is under way. */
  | { kind: "start" | "expand" | "tell" | "wake"; task: string }
  | { kind: "stop"; task: string; detail: string }
  /** Ends a task that has nothing to run. */
  | { kind: "finish"; task: string; outcome: Outcome }
  /** Nothing is due before this time, unless an event comes. */
  | { kind: "sleep"; until: number }
  /** With `wakeAt`, tasks are parked and the run is to be resumed then. */
  | { kind: "end"; wakeAt?: number }

/** No other event can change what `next` says. */
export function bearsOnNext({ type }: RunEvent): boolean {
  return ["finished", "expanded", "woken", "steered", "cancel-requested"].includes(type)
}

/** What happens now. A task waits for its own needs only, never for a whole wave. */
export function next(run: Run, now: number): Move[] {
  if (run.endedAt !== undefined) return []
  const states = [...run.tasks.values()]
  const open = states.filter(({ outcome }) => !outcome)
  const parked = states.flatMap((state) =>
    state.outcome?.status === "parked" && !state.cancelled ? [{ state, until: state.outcome.until }] : [],
  )
  const wakeable = parked.filter(({ state }) => state.wakes < MAX_WAKES)
  const wakes = wakeable.flatMap(({ state, until }): Move[] =>
    until <= now ? [{ kind: "wake", task: state.task.id }] : [],
  )
  const moves = [...wakes, ...open.flatMap((state) => moveOf(run, state, true) ?? [])]
  if (moves.length > 0 || open.some(isUnderWay)) {
    return wakeable.length > 0 && wakes.length === 0 ? [...moves, { kind: "sleep", until: earliest(wakeable) }] : moves
  }
  // All that is left waits for parked tasks, and nothing else keeps the run going.
  if (open.length > 0) return open.flatMap((state) => moveOf(run, state, false) ?? [])
  return [{ kind: "end", wakeAt: parked.length > 0 ? earliest(parked) : undefined }]
}

function moveOf(run: Run, state: TaskState, waitsForParked: boolean): Move | undefined {
  const { task, cancelled, items, report } = state
  const { id } = task
  if (isUnderWay(state)) {
    if (cancelled) return { kind: "stop", task: id, detail: cancelled }
    return state.steering.some(({ heard }) => !heard) ? { kind: "tell", task: id } : undefined
  }
  const stateOf = (other: string): TaskState => run.tasks.get(other) as TaskState
  const hasEnded = (other: string): boolean => stateOf(other).outcome !== undefined
  const isSettled = (other: string): boolean =>
    hasEnded(other) && !(waitsForParked && !cancelled && stateOf(other).outcome?.status === "parked")

  if (items)
    return items.every(isSettled) ? { kind: "finish", task: id, outcome: gather(items.map(stateOf)) } : undefined
  // One with a branch from an earlier try is started all the same, to put that branch in order and name it.
  if (cancelled && state.workspace) return { kind: "start", task: id }
  if (cancelled) return { kind: "finish", task: id, outcome: { status: "cancelled", detail: cancelled, report } }
  const unmet = task.needs.find((need) => isSettled(need) && !succeeded(stateOf(need).outcome))
  if (unmet) {
    const detail = `it needs ${unmet} (${stateOf(unmet).outcome?.status})`
    return { kind: "finish", task: id, outcome: { status: "skipped", detail, report: "" } }
  }
  if (!task.needs.every(isSettled) || !(task.after ?? []).every(hasEnded)) return undefined
  return { kind: task.each ? "expand" : "start", task: id }
}

function earliest(parked: { until: number }[]): number {
  return Math.min(...parked.map(({ until }) => until))
}
