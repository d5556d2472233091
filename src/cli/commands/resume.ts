import { defineCommand } from "citty"
import { findProject } from "../../base/project.ts"
import { findRun, isResumable } from "../../engine/control.ts"
import { budgetFrom, driveFlags, driveRun, printResult } from "../drive-run.ts"

export default defineCommand({
  meta: { name: "resume", description: "Run again what did not succeed in a run" },
  args: {
    run: { type: "positional", required: false, description: "A run's id; by default the latest unfinished one" },
    ...driveFlags,
  },
  async run({ args }) {
    const project = findProject(process.cwd())
    const run = findRun(project.repository, args.run, isResumable)
    if (run.status === "succeeded") return printResult(run, args.json)
    await driveRun(project, { action: "resume", runID: run.id, budgetUsd: budgetFrom(args.budget) }, args)
  },
})
