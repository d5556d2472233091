import { findRun } from "../engine/control.ts"
import { runList, runOutline } from "../engine/report/summary.ts"
import { listRuns } from "../journal/runs.ts"
import type { Command } from "./command.ts"

export const runsCommand: Command = {
  name: "runs",
  description: "Show this project's runs, or one run's tasks: /runs [id]",
  run(id, _sessionID, { project }) {
    return { show: id ? runOutline(findRun(project, id)) : runList(listRuns(project.repository)) }
  },
}
