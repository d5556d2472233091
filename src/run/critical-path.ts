// Why a run took as long as it did: from its end, back through whatever each step had been waiting for.
import { plural } from "../base/format.ts"
import { durationParts } from "../base/rounding.ts"
import type { Phase } from "./events.ts"
import { groupsOf, type Run, runMs, type TaskState, withItems } from "./state.ts"

/** A slot passes on a moment before or after its holder's phase is recorded as over. */
const MAX_HANDOVER_MS = 2000
/** Every task passes through the queue, which takes a moment with slots free too. */
const MIN_WAIT_MS = 250

/** `other` is time in which no task was under way, such as for tidying up. */
export type PathPart = { task?: string; doing: Phase | "final checks" | "other"; ms: number }

/** Parts in a row that belong to one task, or to the items or attempts of one. */
export type PathStep = { name: string; task?: string; ms: number }

/** A span on the run's own clock, which stands still during pauses. */
type Stretch = { state: TaskState; phase: Phase; from: number; to: number }

/** First to last. The parts leave no gap and never overlap, so they add up to the run's time. */
export function criticalPath(run: Run, now: number): PathPart[] {
  const end = runMs(run, now)
  const clock = (at: number): number => Math.min(end, runMs(run, at))
  const stretches = [...run.tasks.values()]
    .flatMap((state) =>
      state.spans.map(({ phase, from, to = now }) => ({ state, phase, from: clock(from), to: clock(to) })),
    )
    .filter(({ from, to }) => from < to)
  const byTask = Map.groupBy(stretches, ({ state }) => state)
  const isGating = run.endedAt === undefined && run.tasks.values().every(({ outcome }) => outcome)
  const gates = [...run.gatedAt.map(clock), ...(isGating ? [end] : [])]

  const parts: PathPart[] = []
  let at = end
  const backTo = (from: number, part: Omit<PathPart, "ms">): void => {
    if (from < at) parts.push({ ...part, ms: at - from })
    at = Math.min(at, from)
  }
  let stretch = lastEnded(stretches, at, new Set())
  while (at > 0) {
    const idleFrom = stretch?.to ?? 0
    backTo(idleFrom, { doing: gates.some((gate) => idleFrom < gate && gate <= at) ? "final checks" : "other" })
    if (!stretch) break
    const { state, phase, from } = stretch
    const holder = phase === "queued" && at - from >= MIN_WAIT_MS ? slotHolder(stretches, stretch, at) : undefined
    backTo(holder?.to ?? from, { task: state.task.id, doing: phase })
    const own = byTask.get(state)?.findLast(({ to }) => to <= at)
    // A parked task waits for its model, and for no other task.
    const goesOn = own && (own.to === at || state.wakes > 0)
    stretch = holder ?? (goesOn ? own : lastEnded(stretches, at, awaitedBy(run, state)))
  }
  return parts.reverse()
}

/** A task starts in the same breath as the one that it waited for ends, be that for its result or for its files. */
function lastEnded(stretches: Stretch[], at: number, awaited: Set<TaskState>): Stretch | undefined {
  const weight = ({ state, phase }: Stretch): number => (awaited.has(state) ? 2 : 0) + (phase === "queued" ? 0 : 1)
  let last: Stretch | undefined
  for (const stretch of stretches) {
    if (stretch.to <= at && (!last || (stretch.to - last.to || weight(stretch) - weight(last)) >= 0)) last = stretch
  }
  return last
}

function awaitedBy(run: Run, state: TaskState): Set<TaskState> {
  const waiters = [state, ...groupsOf(run, state)]
  const needs = waiters.flatMap(({ task }) => task.needs).flatMap((id) => run.tasks.get(id) ?? [])
  return new Set([...waiters, ...needs.flatMap((need) => withItems(run, need))])
}

/** The work that ended as this wait did. With none, the wait was for something outside the run. */
function slotHolder(stretches: Stretch[], wait: Stretch, at: number): Stretch | undefined {
  let holder: Stretch | undefined
  let nearest = Math.min(MAX_HANDOVER_MS, (at - wait.from) / 2)
  for (const stretch of stretches) {
    const distance = Math.abs(stretch.to - at)
    if (distance > nearest || stretch.from >= at || stretch.phase === "queued" || stretch.state === wait.state) continue
    // A task that only began as the wait ended took a slot, and freed none.
    if (at - stretch.from > distance) [holder, nearest] = [stretch, distance]
  }
  return holder
}

/** The tasks on the path, each once. A fan-out or a contest ends with its last item, so it stands after that. */
export function tasksOnPath(run: Run, parts: PathPart[]): string[] {
  const groups = new Map(
    run.tasks.values().flatMap(({ task, items = [] }) => items.map((id) => [id, task.id] as const)),
  )
  const withGroups = (id: string | undefined): string[] => (id ? [id, ...withGroups(groups.get(id))] : [])
  const ids = parts.flatMap(({ task }) => withGroups(task))
  return [...new Set(ids.reverse())].reverse()
}

/** The path for a reader, with all of its `other` time last. */
export function pathSteps(run: Run, parts: PathPart[]): PathStep[] {
  const steps: (PathStep & { items: Set<string> })[] = []
  for (const { task, doing, ms } of parts.filter((part) => part.doing !== "other")) {
    const state = run.tasks.get(task ?? "")
    const top = state && (groupsOf(run, state).at(-1) ?? state).task.id
    const last = steps.at(-1)
    const step = last && last.task === top ? last : { name: top ?? doing, task: top, items: new Set<string>(), ms: 0 }
    if (step !== last) steps.push(step)
    if (task && task !== top) step.items.add(task)
    step.ms += ms
  }
  const named = steps.map(({ name, task, items, ms }): PathStep => {
    const [only = task] = items
    if (items.size <= 1) return { name: only ?? name, task: only, ms }
    const { each, attempts } = run.tasks.get(name)?.task ?? {}
    return { name: `${plural(items.size, attempts && !each ? "attempt" : "item")} of ${name}`, task, ms }
  })
  return [...named, { name: "other", ms: parts.reduce((sum, { doing, ms }) => sum + (doing === "other" ? ms : 0), 0) }]
}

/** The times add up to the run's as that is shown. A step of no task that comes to nothing is left out. */
export function withTimes(steps: PathStep[]): (PathStep & { time: string })[] {
  const times = durationParts(steps.map(({ ms }) => ms))
  return steps
    .map((step, index) => ({ ...step, time: times[index] as string }))
    .filter(({ task, time }) => task || /[1-9]/.test(time))
}
