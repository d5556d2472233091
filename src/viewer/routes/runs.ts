import { runningCommands } from "../../journal/running-commands.ts"
import { readRun, requestCancel, type StoredRun } from "../../journal/runs.ts"
import type { TaskState } from "../../run/state.ts"
import type { ProjectName } from "../projects.ts"
import { Refusal } from "../refusal.ts"
import { allProjects, currentRun, findRuns, nestedRuns } from "../run-index.ts"
import { viewRun } from "../run-view.ts"
import { viewTask } from "../task-view.ts"
import { type Call, type Routes, wholeNumber } from "./call.ts"

const DEFAULT_RUNS = 50

export const runRoutes: Routes = {
  "GET /api/projects": () => [...new Set(allProjects().values())].sort((a, b) => a.name.localeCompare(b.name)),
  "GET /api/runs": ({ query }) =>
    findRuns({
      project: query.get("project") ?? "",
      status: query.get("status") ?? "",
      text: query.get("q") ?? "",
      nested: query.get("nested") !== "0",
    })
      .take(wholeNumber(query, "limit") ?? DEFAULT_RUNS)
      .toArray(),
  "GET /api/runs/:run": (call) => {
    const run = runOf(call, currentRun)
    const project = allProjects().get(run.repository) as ProjectName
    return viewRun(run, { project, nestedRuns, abridge: call.query.get("abridged") === "1" })
  },
  "GET /api/runs/:run/commands": (call) => runningCommands(runOf(call, currentRun)),
  "GET /api/runs/:run/tasks/:task": (call) => viewTask(runOf(call, currentRun), taskOf(call, currentRun)),
  "POST /api/runs/:run/cancel": (call) => cancel(runOf(call)),
  "POST /api/runs/:run/tasks/:task/cancel": (call) => cancel(runOf(call), taskOf(call)),
}

export function runOf({ names }: Call, read = readRun): StoredRun {
  const run = read(names.run ?? "")
  if (!run) throw new Refusal(404, `There is no run ${names.run}. The journal may have dropped it as old.`)
  return run
}

export function taskOf(call: Call, read = readRun): TaskState {
  const state = runOf(call, read).tasks.get(call.names.task ?? "")
  if (!state) throw new Refusal(404, `This run has no task ${call.names.task}.`)
  return state
}

function cancel(run: StoredRun, state?: TaskState): { requested: true } {
  if (run.status !== "running") throw new Refusal(409, "This run is not running.")
  if (state?.outcome) throw new Refusal(409, `${state.task.id} has ended already.`)
  requestCancel(run.id, state?.task.id)
  return { requested: true }
}
