import { defineCommand } from "citty"
import { findProject } from "../../base/project.ts"
import { findRun } from "../../engine/control.ts"
import { WHOLE } from "../../engine/report/overview.ts"
import { runList, runOutline } from "../../engine/report/summary.ts"
import { journal } from "../../journal/database.ts"
import { listRuns } from "../../journal/runs.ts"
import { printable } from "../live-progress.ts"
import { accountLines } from "../run-accounts.ts"
import { runAsJson } from "../run-json.ts"

export default defineCommand({
  meta: { name: "runs", description: "List this project's runs, or show one" },
  args: {
    id: { type: "positional", required: false, description: "A run's id" },
    json: { type: "boolean", description: "Print JSON, with each task's report" },
  },
  run({ args }) {
    const { problem } = journal()
    if (problem) throw new Error(problem)
    const { repository } = findProject(process.cwd())
    const run = args.id ? findRun(findProject(process.cwd()), args.id) : undefined
    const text = (): string =>
      run ? runOutline(run, WHOLE, accountLines(run)) : runList(listRuns(repository), Infinity)
    if (!args.json) console.log(printable(text()))
    else console.log(JSON.stringify(run ? runAsJson(run) : [...listRuns(repository)].map(runAsJson), null, 2))
  },
})
