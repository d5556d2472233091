import { defineCommand } from "citty"
import { findProject } from "../../base/project.ts"
import { diffOf } from "../../engine/actions/diff.ts"
import { findRun, hasTask } from "../../engine/control.ts"
import { diffOfJob } from "../../engine/job/actions.ts"
import { jobFrom, subjectArgs } from "../handling.ts"
import { printable } from "../live-progress.ts"

export default defineCommand({
  meta: { name: "diff", description: "Show what a run changed, as a patch" },
  args: subjectArgs,
  async run({ args }) {
    const job = jobFrom(args)
    const diff = job
      ? await diffOfJob(job)
      : await diffOf(findRun(findProject(process.cwd()), args.run, hasTask(args.task)), args.task)
    console.log(process.stdout.isTTY ? printable(diff) : diff)
  },
})
