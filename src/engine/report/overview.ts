import { listed, plural } from "../../base/format.ts"
import type { StoredRun } from "../../journal/runs.ts"
import { failureGroups, labelOf } from "../../run/failures.ts"
import {
  countedTasks,
  itemsOf,
  type Run,
  shownStatus,
  type TaskState,
  type TaskStatus,
  taskStatus,
} from "../../run/state.ts"

/** Above this many tasks, nobody reads them one by one. */
export const MANY_TASKS = 30
const MAX_EXAMPLES = 8

const BY_INTEREST: TaskStatus[] = [
  "working",
  "checking",
  "landing",
  "failed",
  "parked",
  "done",
  "verified",
  "cancelled",
  "skipped",
  "queued",
  "waiting",
]

/** How many fan-outs and how many groups of failures get a line, and how many values such a line names. */
export type Extent = { lines: number; values: number }

export const WHOLE = { lines: Infinity, values: Infinity, tasks: Infinity }

/** For example "2 verified, 1 working". */
export function statusCounts(run: Run | StoredRun, states: TaskState[]): string {
  const isRunning = !("status" in run) || run.status === "running"
  return [...Map.groupBy(states, (state) => shownStatus(state, isRunning))]
    .map(([status, alike]) => `${alike.length} ${status}`)
    .join(", ")
}

/** What a result leads with: each fan-out's counts, then the failures by cause. */
export function overviewLines(run: Run, { lines, values }: Extent): string[] {
  const states = countedTasks(run)
  const counts = states
    .filter(({ task, items }) => task.each && items?.length)
    .map((state) => {
      const items = itemsOf(run, state)
      const stop = state.halted ? ` Stopped early: ${state.halted}.` : ""
      return `${state.task.id} has ${plural(items.length, "item")}: ${statusCounts(run, items)}.${stop}`
    })
  const failures = failureGroups(run)
    .filter(({ each }) => each || states.length > MANY_TASKS)
    .map(({ each, cause, reason, tasks }) => {
      const whose = each ? `${plural(tasks.length, "item")} of ${each}` : plural(tasks.length, "task")
      return `${whose} failed (${cause}), namely ${listed(tasks.map(labelOf), values)}: ${reason}`
    })
  return [...firstOf(counts, lines, "more fan-out"), ...firstOf(failures, lines, "rarer cause")]
}

/** For where not all tasks fit: one failure of each kind, then the tasks, which may sum items up, then the items. */
export function mostTellingFirst(run: Run): TaskState[] {
  const states = countedTasks(run)
  const items = new Set(states.flatMap((state) => itemsOf(run, state)))
  const examples = new Set<TaskState | undefined>(
    failureGroups(run)
      .slice(0, MAX_EXAMPLES)
      .map(({ tasks }) => tasks[0]),
  )
  const rank = (state: TaskState): number =>
    examples.has(state) ? -1 : BY_INTEREST.indexOf(taskStatus(state)) + (items.has(state) ? BY_INTEREST.length : 0)
  return states.sort((a, b) => rank(a) - rank(b))
}

function firstOf(lines: string[], limit: number, noun: string): string[] {
  return lines.length > limit ? [...lines.slice(0, limit), `And ${plural(lines.length - limit, noun)}.`] : lines
}
