import { defineCommand } from "citty"
import { findProject } from "../../base/project.ts"
import { findRun, isResumable } from "../../engine/control.ts"
import { budgetFrom, conclude, driveFlags, driveRun } from "../drive-run.ts"

export default defineCommand({
  meta: { name: "resume", description: "Run again what did not succeed in a run" },
  args: {
    run: { type: "positional", required: false, description: "A run's id; by default the latest unfinished one" },
    check: {
      type: "string",
      valueHint: "command",
      description: "A corrected check, for the failed tasks or else the run",
    },
    task: { type: "string", valueHint: "id", description: "The task that --check is for" },
    ...driveFlags,
  },
  async run({ args }) {
    const project = findProject(process.cwd())
    const run = findRun(project, args.run, isResumable)
    if (run.status === "succeeded") return conclude(run, args)
    await driveRun(
      project,
      { action: "resume", runID: run.id, budgetUsd: budgetFrom(args.budget), check: args.check, task: args.task },
      args,
    )
  },
})
