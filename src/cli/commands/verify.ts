import { defineCommand } from "citty"
import { messageOf } from "../../base/errors.ts"
import { findProject, type Project } from "../../base/project.ts"
import { currentSettings } from "../../config/settings.ts"
import { startVerification, type VerifyRequest } from "../../engine/review/verification.ts"
import { requestCancel, type StoredRun } from "../../journal/runs.ts"
import { budgetFrom, driveFlags } from "../drive-run.ts"
import { printable } from "../live-progress.ts"
import { startOpenCode } from "../own-opencode.ts"
import { exitCodeOf, verdictAsJson, verdictAsMarkdown, verdictAsText, verifyProgress } from "../verdict.ts"
import { follow, withoutHost } from "../without-host.ts"

export default defineCommand({
  meta: { name: "verify", description: "Test and review the change in the working tree, whoever made it" },
  args: {
    request: { type: "positional", required: false, description: "What was asked for, in quotes" },
    base: {
      type: "string",
      valueHint: "ref",
      description: "Compare with the merge base with this; by default the default branch",
    },
    review: {
      type: "boolean",
      default: true,
      description: "Have a model review it",
      negativeDescription: "Only run the tests, with no model or OpenCode",
    },
    markdown: { type: "boolean", description: "Print the result as Markdown" },
    json: driveFlags.json,
    budget: driveFlags.budget,
    model: { ...driveFlags.model, description: "For the reviewer, where no tier gives one" },
  },
  async run({ args }) {
    if (args.json && args.markdown) throw new Error("Give --json or --markdown, not both.")
    const project = findProject(process.cwd())
    const wish = { base: args.base, request: args.request }
    const isReviewed = args.review && currentSettings(project).config.verify.review
    const run = isReviewed ? await inOpenCode(project, wish, args) : await here(project, wish)
    console.log(
      args.json
        ? JSON.stringify(verdictAsJson(run), null, 2)
        : printable((args.markdown ? verdictAsMarkdown : verdictAsText)(run)),
    )
    process.exitCode = exitCodeOf(run)
  },
})

async function here(project: Project, wish: VerifyRequest): Promise<StoredRun> {
  const { app, call, caller } = withoutHost(project)
  return follow(
    await startVerification(app, wish, call, { caller, budget: { usd: 0, tokens: 0 } }),
    stoppable(verifyProgress()),
  )
}

async function inOpenCode(
  project: Project,
  verify: VerifyRequest,
  options: { budget?: string; model?: string },
): Promise<StoredRun> {
  const budgetUsd = budgetFrom(options.budget)
  const opencode = await startOpenCode(project, "opencode-ultra verify", options.model).catch((error) => {
    throw new Error(`${messageOf(error)} With --no-review, no OpenCode is needed.`)
  })
  try {
    const runID = await opencode.order({
      action: "start",
      request: { kind: "verify", title: "", tasks: [], verify, budgetUsd },
    })
    return await opencode.follow(runID, stoppable(verifyProgress()))
  } finally {
    await opencode.close()
  }
}

/** The first Ctrl-C stops the run and its commands, and the second this process. */
function stoppable(watch: (run: StoredRun) => void): (run: StoredRun) => void {
  let runID: string | undefined
  const stop = (): void => (runID ? requestCancel(runID) : process.exit(2))
  process.once("SIGINT", stop).once("SIGTERM", stop)
  return (run) => {
    runID = run.id
    watch(run)
  }
}
