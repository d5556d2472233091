import { listRuns, readRun, requestCancel, type StoredRun } from "../../journal/runs.ts"
import type { TaskState } from "../../run/state.ts"
import { Refusal } from "../refusal.ts"
import { summarizeRun, viewRun } from "../run-view.ts"
import { type Call, type Routes, wholeNumber } from "./call.ts"

const DEFAULT_RUNS = 50

export const runRoutes: Routes = {
  "GET /api/runs": ({ query }) =>
    listRuns()
      .take(wholeNumber(query, "limit") ?? DEFAULT_RUNS)
      .map(summarizeRun)
      .toArray(),
  "GET /api/runs/:run": (call) => viewRun(runOf(call)),
  "POST /api/runs/:run/cancel": (call) => cancel(runOf(call)),
  "POST /api/runs/:run/tasks/:task/cancel": (call) => cancel(runOf(call), taskOf(call)),
}

export function runOf({ names }: Call): StoredRun {
  const run = readRun(names.run ?? "")
  if (!run) throw new Refusal(404, `There is no run ${names.run}. The journal may have dropped it as old.`)
  return run
}

export function taskOf(call: Call): TaskState {
  const state = runOf(call).tasks.get(call.names.task ?? "")
  if (!state) throw new Refusal(404, `This run has no task ${call.names.task}.`)
  return state
}

function cancel(run: StoredRun, state?: TaskState): { requested: true } {
  if (run.status !== "running") throw new Refusal(409, "This run is not running.")
  if (state?.outcome) throw new Refusal(409, `${state.task.id} has ended already.`)
  requestCancel(run.id, state?.task.id)
  return { requested: true }
}
