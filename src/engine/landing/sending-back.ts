import type { CheckResult, Line } from "../../run/events.ts"
import { dependantsOf, recalledTasks, type TaskState } from "../../run/state.ts"
import { failure } from "../../run/task.ts"
import { type Actor, record } from "../live.ts"
import { describeFailure } from "../task/checks.ts"
import { lineWithout } from "./line.ts"

/** A task to send back with a failed `result`. With `staysOut`, it fails for that reason, and hears the result on a resume. */
export type SendBack = { state: TaskState; result?: CheckResult; protect?: string[]; staysOut?: string }

/** Takes the tasks off the line that were cancelled or steered after they had merged. Says whether there were any. */
export async function recall({ live, stop }: Actor): Promise<boolean> {
  const { run } = live
  const states = recalledTasks(run)
  if (states.length === 0) return false
  const line = await lineWithout(await live.store(), run, run.line as Line, states)
  stop.signal.throwIfAborted()
  record(live, { type: "line", line })
  return true
}

/** Takes these tasks off the line, with those that need them, which wait their turn. Gives the ids of those it acted on. */
export async function takeOff({ live, stop }: Actor, orders: SendBack[]): Promise<string[]> {
  const { run } = live
  const onLine = orders.map(({ state }) => state).filter(({ merged }) => merged)
  const waiting = new Set(dependantsOf(run, onLine))
  const due = orders.filter(({ state }) => !(state.merged && waiting.has(state)))
  const line = onLine.length > 0 && (await lineWithout(await live.store(), run, run.line as Line, onLine))
  stop.signal.throwIfAborted()

  if (line) record(live, { type: "line", line })
  for (const { state, result, protect, staysOut } of due) {
    const { id: task } = state.task
    if (result)
      record(
        live,
        staysOut ? { type: "checked", task, result } : { type: "sent-back", task, commands: [], protect, result },
      )
    if (!staysOut) continue
    const ending = failure("landing", `it stays out, since ${staysOut}.${result ? ` ${describeFailure(result)}` : ""}`)
    record(live, { type: "finished", task, outcome: { ...ending, report: state.report, changes: state.changes } })
  }
  return due.map(({ state }) => state.task.id)
}
