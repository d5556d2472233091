import { shortened } from "../base/clip.ts"
import { fieldOf, fillTask } from "./placeholders.ts"
import type { TaskState } from "./state.ts"
import { failure, type Outcome, succeeded, type Task } from "./task.ts"

const MAX_ITEMS = 1000
const MAX_DESCRIPTION = 80

export function itemTasks({ each, atLeast, ...task }: Task, items: unknown[]): Task[] {
  if (items.length > MAX_ITEMS)
    throw new Error(`each takes at most ${MAX_ITEMS} items, and "${task.id}" has ${items.length}`)
  return items.map((item, index) => {
    const filled = fillTask(task, { ...each?.inputs, item })
    const id = `${task.id}[${index + 1}]`
    return { ...filled, id, description: filled.description ?? describeItem(task.id, id, item), item }
  })
}

/** Long values may differ only in what is cut out, so those get the item's number. */
function describeItem(fanOut: string, id: string, item: unknown): string | undefined {
  if (typeof item !== "string") return undefined
  const whole = `${fanOut}: ${item}`
  if (whole.length <= MAX_DESCRIPTION) return whole
  const name = shortened(id, MAX_DESCRIPTION / 4)
  return `${name}: ${shortened(item, MAX_DESCRIPTION - name.length - 2)}`
}

export function itemsOfResult(source: TaskState | undefined, field: string): unknown[] {
  const items = fieldOf(resultOf(source?.outcome), field)
  if (!Array.isArray(items)) throw new Error(`${field || "the result"} of ${source?.task.id} is not a JSON list`)
  return items
}

/** The outcome of a fanned-out task, from those of its items. Its dependants get all their reports. */
export function gather({ task, cancelled }: TaskState, items: TaskState[]): Outcome {
  const report = items.map(sectionOf).join("\n\n") || "There were no items."
  const unfinished = items.filter(({ outcome }) => !succeeded(outcome))
  const needed = Math.min(items.length, cancelled ? Infinity : (task.atLeast ?? Infinity))
  const held = unfinished.every(({ outcome }) => outcome?.status !== "failed")
  const detail = `${unfinished.length} of ${items.length} items did not succeed`
  if (items.length - unfinished.length < needed) {
    const isCancelled = cancelled || unfinished.every(({ outcome }) => outcome?.status === "cancelled")
    if (isCancelled) return { status: "cancelled", detail, report }
    return { ...(held ? { status: "skipped", detail } : failure("item", detail)), report }
  }
  const verified = items.length > 0 && items.every(({ outcome }) => outcome?.status === "verified")
  return {
    status: verified ? "verified" : "done",
    report,
    result: items
      .filter(({ outcome }) => succeeded(outcome))
      .map(({ outcome }) => resultOf(outcome) ?? outcome?.report),
  }
}

/** Half an answer must not pass for a whole one. */
function sectionOf({ task, outcome }: TaskState): string {
  return `### ${task.description ?? task.id}\n${succeeded(outcome) ? outcome?.report : `(no result: ${outcome?.status})`}`
}

function resultOf(outcome: Outcome | undefined): unknown {
  return outcome && "result" in outcome ? outcome.result : undefined
}
