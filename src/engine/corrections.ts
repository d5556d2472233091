// A resume may bring a corrected check, for a task or for the run.

import type { App } from "../app.ts"
import { listed } from "../base/format.ts"
import { asShellText } from "../base/shell-syntax.ts"
import type { Corrections } from "../run/events.ts"
import { fillText } from "../run/placeholders.ts"
import { groupsOf, provenTasks, type Run, type TaskState, unfinishedTasks, withItems } from "../run/state.ts"
import { commandsOf, type Task, withCommand } from "../run/task.ts"
import { findTask } from "./control.ts"
import { refuseNamedCheckout } from "./validate.ts"

/** With no `task`, the check replaces the one that the failed tasks share or, where none failed, the run's. */
export function correctionsFor(app: App, run: Run, { check, task }: { check?: string; task?: string }): Corrections {
  if (!check?.trim()) return {}
  const unfinished = unfinishedTasks(run)
  if (!task && unfinished.length === 0) {
    if (run.landing) refuseNamedCheckout(app, check, "the run")
    return { check }
  }
  const named = task ? [findTask(run, task)] : sharingOneCheck(run, unfinished)
  const corrected = named.flatMap((state) => withItems(run, state)).filter((state) => unfinished.includes(state))
  if (corrected.length === 0)
    throw new Error(`${task} has succeeded, so it will not run again. Start a new task instead.`)
  if (corrected.some((state) => state.task.isolate)) refuseNamedCheckout(app, check, `"${named[0]?.task.id}"`)
  return { checks: Object.fromEntries(corrected.map((state) => [state.task.id, commandFor(run, state, check)])) }
}

/** The tasks whose commands a resume may run, with their corrections: the unfinished, and those checked again at the end. */
export function commandsAfter(
  run: Run,
  { check = run.check, checks = {} }: Corrections,
): { check?: string; tasks: Task[] } {
  const left = unfinishedTasks(run).map(({ task }) =>
    Object.hasOwn(checks, task.id) ? withCommand(task, checks[task.id] as string) : task,
  )
  return { check, tasks: [...left, ...provenTasks(run).map(({ task }) => ({ ...task, remote: false }))] }
}

function sharingOneCheck(run: Run, unfinished: TaskState[]): TaskState[] {
  const tops = unfinished.filter((state) => groupsOf(run, state).length === 0 && commandsOf(state.task).length > 0)
  const failed = tops.filter(({ outcome }) => outcome?.status === "failed")
  const [first, ...others] = new Set((failed.length > 0 ? failed : tops).map(({ task }) => commandsOf(task).join("\n")))
  if (first && others.length === 0) return tops.filter(({ task }) => commandsOf(task).join("\n") === first)
  throw new Error(`Say which task the check is for: ${listed(unfinished.map(({ task }) => task.id))}.`)
}

/** An item's own value goes into its check. */
function commandFor(run: Run, state: TaskState, check: string): string {
  const each = groupsOf(run, state).find(({ task }) => task.each)?.task.each
  if (!each) return check
  if (state.task.item === undefined && check.includes("${item")) {
    throw new Error(`The value of ${state.task.id} was not stored, so give its check without a placeholder.`)
  }
  return fillText(check, { ...each.inputs, item: state.task.item }, asShellText)
}
