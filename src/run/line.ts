// The parts of the fold that put work on a run's line, and take it off.
import type { Stamped } from "./events.ts"
import { reopen } from "./reopening.ts"
import { dependantsOf, groupsOf, isContender, type Run, type TaskState } from "./state.ts"
import { succeeded } from "./task.ts"

type Event<Type> = Extract<Stamped, { type: Type }>

export function merge(run: Run, state: TaskState, { task, from, to, at }: Event<"merged">): void {
  run.line?.merges.push({ task, from, to })
  Object.assign(state, { merged: { from, to, at }, usersFiles: undefined })
}

/** What is taken off keeps its answer, so it merges again with no model call once its needs have succeeded. */
export function replaceLine(run: Run, { line, takenIn = [], edited, at }: Event<"line">): void {
  const merges = new Map(line.merges.map(({ task, from, to }) => [task, { from, to }]))
  const off = [...run.tasks.values()].filter(({ merged, task }) => merged && !merges.has(task.id))
  run.line = structuredClone(line)
  for (const state of run.tasks.values()) {
    const range = merges.get(state.task.id)
    state.merged = range && { ...range, at: state.merged?.at ?? at }
    if (takenIn.includes(state.task.id)) state.isTakenIn = true
    if (edited && state.workspace) state.usersFiles = [...new Set([...(state.usersFiles ?? []), ...edited])]
  }
  if (edited) run.isLineOutdated = false
  const dependants = dependantsOf(run, off).filter(
    (state) => succeeded(state.outcome) && state.task.isolate && !state.landed && !isContender(run, state),
  )
  for (const state of [...off, ...dependants]) for (const each of [state, ...groupsOf(run, state)]) reopen(run, each)
}

/** After a full disk, this may be the first that the journal hears of a task's work. */
export function handOver(run: Run, { tip, landings, at }: Event<"handed-over">): void {
  run.line = { ...run.line, base: tip, merges: [] }
  for (const { task, ...range } of landings) {
    const state = run.tasks.get(task)
    if (!state) continue
    const changedAt = state.merged?.at ?? at
    Object.assign(state, { merged: undefined, landed: range })
    if (range.from === range.to) continue
    if (state.landings.at(-1)?.to !== range.to) state.landings.push({ ...range, at: changedAt })
    if (state.outcome?.changes)
      state.outcome = { ...state.outcome, changes: { ...state.outcome.changes, landed: range, kept: undefined } }
  }
}

export function moveWork(run: Run, state: TaskState, { task, to, ranges, left }: Event<"moved">): void {
  state.moved = { to, ranges: ranges ?? state.moved?.ranges, left }
  state.merged = undefined
  run.isLineOutdated = true
  if (run.line) run.line.merges = run.line.merges.filter((merge) => merge.task !== task)
}
