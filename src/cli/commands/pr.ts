import { confirm } from "@clack/prompts"
import { defineCommand } from "citty"
import { listed } from "../../base/format.ts"
import { findProject } from "../../base/project.ts"
import { commitJob } from "../../engine/job/commits.ts"
import { jobOf } from "../../engine/job/job.ts"
import { proposalFor } from "../../engine/job/pull-request.ts"
import { goAhead } from "../consent.ts"
import { printable } from "../live-progress.ts"
import { verifyProgress } from "../verdict.ts"
import { follow, withoutHost } from "../without-host.ts"

export default defineCommand({
  meta: { name: "pr", description: "Turn the latest job into a branch and a pull request" },
  args: {
    branch: { type: "string", valueHint: "name", description: "The new branch" },
    push: {
      type: "boolean",
      default: true,
      description: "Push it and call gh",
      negativeDescription: "Only make the branch",
    },
    others: { type: "boolean", description: "Include what changed during the job by a shell or by your hand" },
    yes: { type: "boolean", description: "Do not ask first" },
  },
  async run({ args: { branch, push, others, yes } }) {
    const project = findProject(process.cwd())
    const job = jobOf(project)
    async function withOthers(files: string[]): Promise<boolean> {
      if (others !== undefined || yes || !process.stdin.isTTY) return Boolean(others)
      const message = printable(`These changed by a shell or by your hand: ${listed(files)}. Include them?`)
      return (await confirm({ message, initialValue: false })) === true
    }
    const { app, call, caller } = withoutHost(project)
    const { live, leftOut } = await commitJob(app, job, { withOthers }, call, caller)
    const { says, carryOut } = await proposalFor(job, await follow(live, verifyProgress()), { branch, push, leftOut })
    console.log(printable(says))
    await goAhead(yes)
    console.log(printable(await carryOut()))
  },
})
