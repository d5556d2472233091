// Failures that are alike, read once for the scheduler and for every view of a run.
import { headOf, shortened } from "../base/clip.ts"
import { oneLine } from "../base/format.ts"
import { groupsOf, itemsOf, type Run, type TaskState, talliedTasks, withItems } from "./state.ts"
import { type Cause, commandsOf, type Outcome, succeeded, type Task } from "./task.ts"

/** How many failures show that a fan-out is hopeless: its very first items, or more while one of those is slow. */
const TELLING = { first: 5, any: 20 }
const MAX_REASON = 300
const MAX_LABEL = 100

export type FailedTask = TaskState & { outcome: Extract<Outcome, { status: "failed" }> }

/** `each` names the task whose items these are. `reason` is one line, that of the first. */
export type FailureGroup = { each?: string; cause: Cause; reason: string; tasks: FailedTask[] }

/** The run's failures, largest group first. A fan-out counts through its items. */
export function failureGroups(run: Run): FailureGroup[] {
  const failures = talliedTasks(run)
    .filter(hasFailed)
    .map((state) => ({ state, fanOut: groupsOf(run, state)[0] }))
  const alike = Map.groupBy(failures, ({ state, fanOut }) => `${fanOut?.task.id}\n${kindOf(state, fanOut)}`)
  return [...alike.values()]
    .map((members): FailureGroup => {
      const { state, fanOut } = members[0] as (typeof members)[number]
      const reason = reasonOf(state, members.length > 1 ? fanOut : undefined)
      return { each: fanOut?.task.id, cause: state.outcome.cause, reason, tasks: members.map(({ state }) => state) }
    })
    .sort((a, b) => b.tasks.length - a.tasks.length)
}

/** An item's value in one line, or another task's id. */
export function labelOf({ task }: Pick<TaskState, "task">): string {
  return shortened(oneLine(wholeValue(task)), MAX_LABEL)
}

export function wholeValue({ id, item = id }: Task): string {
  return typeof item === "string" ? item : JSON.stringify(item)
}

/** Why a fan-out should stop, if its first items failed alike, none has succeeded and some have yet to begin. */
export function reasonToHalt(run: Run, fanOut: TaskState): string | undefined {
  if (fanOut.halted || fanOut.goesOn || fanOut.cancelled) return undefined
  const items = itemsOf(run, fanOut)
  if (items.some(({ outcome }) => succeeded(outcome))) return undefined
  const begun = items
    .map((item) => ({ item, at: begunAt(run, item) }))
    .filter(({ at }) => at < Infinity)
    .sort((a, b) => a.at - b.at)
    .map(({ item }) => item)
  const needed = begun.slice(0, TELLING.first).every(hasFailed) ? TELLING.first : TELLING.any
  const sample = begun.filter(hasFailed).slice(0, needed)
  // A spent budget stops the rest by itself, and has its own advice.
  if (sample.length < needed || sample[0]?.outcome.cause === "budget") return undefined
  const areAlike = new Set(sample.map((item) => kindOf(item, fanOut))).size === 1
  return areAlike && begun.length < items.length ? `the first ${needed} items failed the same way` : undefined
}

/** One that ended in the queue, such as for lack of a model, counts from its end. */
function begunAt(run: Run, item: TaskState): number {
  const ended = item.outcome ? (item.endedAt ?? 0) : Infinity
  return Math.min(ended, ...withItems(run, item).map(({ startedAt = Infinity }) => startedAt))
}

function hasFailed(state: TaskState): state is FailedTask {
  return state.outcome?.status === "failed"
}

/** Given its fan-out, an item's commands are spelled as they were written there. */
function reasonOf({ task, outcome }: FailedTask, fanOut: TaskState | undefined): string {
  const written = commandsOf(fanOut?.task ?? task)
  const detail = commandsOf(task).reduce(
    (text, command, index) => text.replace(`Failed: ${command}`, () => `Failed: ${written[index] ?? command}`),
    outcome.detail,
  )
  return headOf(oneLine(detail.split("\n", 1)[0] ?? ""), MAX_REASON)
}

/** What is left of a failure without the item's own value, and without times, counts and ids but an HTTP status. */
function kindOf(state: FailedTask, fanOut: TaskState | undefined): string {
  const { cause } = state.outcome
  // The reason is in the child's own words, so no two are the same.
  if (cause === "blocked") return cause
  const general = textsIn(state.task.item).reduce(
    (text, value) => text.replace(new RegExp(`(?<!\\w)${RegExp.escape(value)}(?!\\w)`, "g"), "0"),
    reasonOf(state, fanOut),
  )
  return `${cause} ${general.replace(/[\w.-]+/g, (word) => (/\d/.test(word) && !/^[45]\d\d$/.test(word) ? "0" : word))}`
}

function textsIn(value: unknown): string[] {
  if (typeof value === "object") return Object.values(value ?? {}).flatMap(textsIn)
  return value === undefined || value === "" ? [] : [String(value)]
}
