// Why a run took as long as it did: from its end, back through what the journal says that each step waited for.
import { plural } from "../base/format.ts"
import { durationParts } from "../base/rounding.ts"
import type { Holder, Phase, Wait } from "./events.ts"
import { groupsOf, type Run, runMs, type Span, type TaskState, withItems } from "./state.ts"

const AWAITED: Record<Wait["for"], string> = {
  need: "a task",
  files: "its files",
  slot: "a slot",
  budget: "the budget",
  model: "a model",
  checkout: "the checkout",
  checks: "a turn to run checks",
  merge: "a turn to merge",
  gate: "the gate",
  review: "the review",
}

/** `other` is time that the journal gives to nobody. `waitedFor` is a wait that no task of this run ended. */
export type PathPart = {
  task?: string
  doing: Phase | "final checks" | "other"
  ms: number
  waitedFor?: Pick<Wait, "for" | "on">
}

/** Parts in a row that belong to one task, or to the items or attempts of one. `on` is who held it up from outside. */
export type PathStep = { name: string; task?: string; ms: number; on?: Holder }

type Worker = TaskState | "gate"

/** First to last. The parts leave no gap and never overlap, so they add up to the run's time. */
export function criticalPath(run: Run, now: number): PathPart[] {
  const waits = Map.groupBy(
    run.waits.map((wait, order) => ({ ...wait, order })),
    ({ task }) => task,
  )
  const states = [...run.tasks.values()]
  const resumes = [...run.resumedAt]
  const traced = new Set<Worker>()
  const parts: PathPart[] = []
  let [at, order] = [now, Infinity]

  function backTo(from: number, part: Omit<PathPart, "ms">): void {
    if (from >= at) return
    const ms = runMs(run, at) - runMs(run, from)
    if (ms > 0) parts.push({ ...part, ms })
    at = from
  }

  function throughWork(worker: Worker, since: number): void {
    if (worker === "gate") {
      backTo(since, { doing: "final checks" })
      return
    }
    for (const { phase, from, to = now } of worker.spans.toReversed()) {
      if (from >= at || to <= since) continue
      backTo(to, { doing: "other" })
      backTo(Math.max(from, since), { task: worker.task.id, doing: phase })
    }
  }

  /** Whoever was at work last: the run's end waited for them, and so did a resume. */
  function lastAtWork(current?: Worker): Worker | undefined {
    const last = lastOf(states, at, current)
    const taskEnd = endOf(last, at)
    const began = waits.get(undefined)?.findLast((wait) => wait.at <= at && wait.order < order)?.at ?? 0
    const result = run.gatedAt.findLast((moment) => moment <= at) ?? 0
    if (began > result && began >= taskEnd) return "gate"
    if (result <= taskEnd) return last
    backTo(result, { doing: "other" })
    return "gate"
  }

  function beforeWait(worker: Worker, { task, on, since, ...wait }: Wait & { at: number }): Worker | undefined {
    throughWork(worker, wait.at)
    backTo(wait.at, { doing: "other" })
    const holder = on?.run === run.id ? run.tasks.get(on.task ?? "") : undefined
    if (holder) return holder
    if (since === undefined) return wait.for === "need" ? lastOf(states, at) : "gate"
    backTo(since, { task, doing: "queued", waitedFor: { for: wait.for, on } })
    return worker
  }

  /** With no wait in the journal, as in a run of an earlier release, only its needs say what came before. */
  function beforeStart(worker: Worker, resumed = 0): Worker | undefined {
    traced.add(worker)
    if (worker !== "gate") throughWork(worker, resumed)
    const earlier = (worker === "gate" ? states : awaitedBy(run, worker)).filter((state) => !traced.has(state))
    const need = lastOf(earlier, at)
    if (worker === "gate") throughWork(worker, Math.max(resumed, endOf(need, at)))
    if (resumed === 0 || endOf(need, at) > resumed) return need
    backTo(resumed, { doing: "other" })
    resumes.length = resumes.indexOf(resumed)
    traced.clear()
    return lastAtWork(worker)
  }

  for (let worker = lastAtWork(); worker; ) {
    const resumed = resumes.findLast((moment) => moment <= at)
    const wait = waits
      .get(worker === "gate" ? undefined : worker.task.id)
      ?.findLast((each) => each.order < order && each.at <= at && each.at >= (resumed ?? 0))
    order = wait?.order ?? order
    worker = wait ? beforeWait(worker, wait) : beforeStart(worker, resumed)
  }
  backTo(run.createdAt, { doing: "other" })
  return parts.reverse()
}

function lastSpanOf(state: TaskState | undefined, at: number): Span | undefined {
  return state?.spans.findLast(({ from }) => from < at)
}

function endOf(state: TaskState | undefined, at: number): number {
  const span = lastSpanOf(state, at)
  return span ? Math.min(at, span.to ?? at) : 0
}

/** The one that was under way last before then. Of several, one that was not queued, and then the `preferred`. */
function lastOf(states: TaskState[], at: number, preferred?: Worker): TaskState | undefined {
  const weight = (state: TaskState): number =>
    (lastSpanOf(state, at)?.phase === "queued" ? 0 : 2) + Number(state === preferred)
  let last: TaskState | undefined
  for (const state of states.filter((each) => lastSpanOf(each, at))) {
    if (!last || (endOf(state, at) - endOf(last, at) || weight(state) - weight(last)) >= 0) last = state
  }
  return last
}

function awaitedBy(run: Run, state: TaskState): TaskState[] {
  const groups = groupsOf(run, state)
  const needs = [state, ...groups].flatMap(({ task, items }) => [...task.needs, ...(items ? [] : (task.after ?? []))])
  return [...needs.flatMap((id) => withItems(run, run.tasks.get(id) as TaskState)), ...groups]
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
  for (const { task, doing, ms, waitedFor } of parts.filter((part) => part.doing !== "other")) {
    const state = waitedFor ? undefined : run.tasks.get(task ?? "")
    const top = state && (groupsOf(run, state).at(-1) ?? state).task.id
    const name = waitedFor ? waitName(run, waitedFor) : (top ?? doing)
    const last = steps.at(-1)
    const on = waitedFor?.on?.run === run.id ? undefined : waitedFor?.on
    const step =
      last?.name === name && last.task === top ? last : { name, task: top, on, items: new Set<string>(), ms: 0 }
    if (step !== last) steps.push(step)
    if (state && task !== top) step.items.add(state.task.id)
    step.ms += ms
  }
  const named = steps.map(({ name, task, items, ms, on }): PathStep => {
    const [only = task] = items
    if (items.size <= 1) return { name: only ?? name, task: only, ms, on }
    const { each, attempts } = run.tasks.get(name)?.task ?? {}
    return { name: `${plural(items.size, attempts && !each ? "attempt" : "item")} of ${name}`, task, ms }
  })
  return [...named, { name: "other", ms: parts.reduce((sum, { doing, ms }) => sum + (doing === "other" ? ms : 0), 0) }]
}

function waitName({ id }: Run, { for: what, on }: Pick<Wait, "for" | "on">): string {
  if (on?.run === id) return "waiting for the gate"
  return `waiting for ${AWAITED[what]}${on ? ` behind ${on.task ?? "the gate"} of ${on.run}` : ""}`
}

/** The times add up to the run's as that is shown. A step of no task that comes to nothing is left out. */
export function withTimes(steps: PathStep[]): (PathStep & { time: string })[] {
  const times = durationParts(steps.map(({ ms }) => ms))
  return steps
    .map((step, index) => ({ ...step, time: times[index] as string }))
    .filter(({ task, time }) => task || /[1-9]/.test(time))
}
