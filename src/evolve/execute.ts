import { existsSync } from "node:fs"
import { join } from "node:path"
import type { App } from "../app.ts"
import { messageOf } from "../base/errors.ts"
import { plural } from "../base/format.ts"
import { tryGit } from "../git/git.ts"
import type { ToolCall } from "../host/port.ts"
import type { Run } from "../run/state.ts"
import { type Check, REVIEW_BY, type Task } from "../run/task.ts"
import { chainOf } from "../verify/gate/calls.ts"
import { isOpen, type Mark, readMarks, rememberStart } from "./marks.ts"
import { chooseProposals, type Numbered, parseChoice } from "./numbering.ts"
import { readProposals } from "./proposals.ts"
import { publish } from "./publish.ts"
import { headline, markText, paragraphs } from "./scan.ts"
import { findScripts } from "./scripts.ts"
import { toTasks } from "./tasks.ts"

const NOT_ALL_LANDED =
  "Not published, because not every proposal landed. Tell the user that resuming or waking this run does not publish either: evolve_publish does, when they ask for it."

const TESTS_CHANGED =
  "Not published, because existing tests were changed. Have the user read those changes; evolve_publish publishes when they ask for it."

type Request = { proposals: string; dryRun?: boolean; publish?: boolean }
type RunTasks = (plan: { kind: "evolve"; title: string; tasks: Task[]; started(run: Run): void }) => Promise<string>

export async function execute(request: Request, runTasks: RunTasks, call: ToolCall, app: App): Promise<string> {
  const { project } = app
  if (!project.checkout) throw new Error("evolve_exe needs a git repository: each proposal lands as a commit.")
  const choice = parseChoice(request.proposals)
  const { proposals } = await readProposals(project.root)
  const chosen = chooseProposals(project.root, proposals, choice)
  const before = await readMarks(project, chosen)
  const due = chosen.filter(({ id }) => isDue(before.get(id), choice !== "all"))
  const leftOut = chosen.filter((each) => !due.includes(each)).map((each) => `Left out ${outcomeLine(each, before)}`)
  if (choice === "all" && chosen.length < proposals.length) {
    const others = plural(proposals.length - chosen.length, "proposal")
    leftOut.push(`Left out ${others} that the last scan did not accept, or did not see. evolve_scan lists them.`)
  }
  if (before.values().some(({ state }) => state === "interrupted")) {
    leftOut.push("An interrupted run keeps its proposals until agent_runs resumes or cancels it.")
  }
  if (due.length === 0) return paragraphs([["Nothing to run."], leftOut])

  const commands = await checkCommands(project.checkout, app)
  // As one command they also stand in the gate, where the tests need what the install left.
  const joined = commands.length > 1 && commands.every(chainOf) ? [commands.join(" && ")] : commands
  const tasks = toTasks(due, joined, app.config().evolve_exe)
  if (request.dryRun) {
    const ending = ["Then the gate, and a merge commit for each that passes."]
    if (request.publish) ending.push("Then, if all land and the user agrees, a patch release.")
    return paragraphs([["Dry run: nothing was changed."], describePlan(due, tasks), leftOut, ending])
  }

  // After a crash this call gives no result, and the title is what the notice of the interrupted run shows.
  const caveat = request.publish ? "; resuming does not publish, evolve_publish does" : ""
  const title = `Evolve ${due.map(({ number }) => `#${number}`).join(", ")}${caveat}`
  const report = await runTasks({ kind: "evolve", title, tasks, started: (run) => rememberStart(project, due, run.id) })
  const after = await readMarks(project, due)
  // The user wrote, and the run goes on in the background.
  if (after.values().some(({ state }) => state === "running"))
    return paragraphs([
      [report],
      request.publish ? ["Nothing is published: call evolve_publish once it has ended."] : [],
    ])
  const landed = due.filter(({ id }) => after.get(id)?.state === "landed")
  const summary = [`${landed.length} of ${plural(due.length, "proposal")} landed.`]
  const release = request.publish
    ? [
        await publishAfter(
          due.map(({ id }) => after.get(id)),
          call,
          app,
        ),
      ]
    : []
  return paragraphs([[...summary, ...due.map((each) => outcomeLine(each, after)), ...leftOut], [report], release])
}

/** "all" retries failures, but only its number brings back a proposal that the user took out again. */
function isDue(mark: Mark | undefined, byNumber: boolean): boolean {
  if (!mark || mark.state === "failed") return true
  return byNumber && mark.state !== "landed" && !isOpen(mark)
}

async function checkCommands(checkout: string, app: App): Promise<string[]> {
  const { evolve_exe: config, worktree } = app.config()
  const { test, build, install } = await findScripts(app.project.directory, checkout, config)
  const commands = [test, build].filter((command) => command !== undefined)
  if (!install || worktree.setup || commands.length === 0) return commands
  // A workspace gets a copy of the packages, and their changes, only where the user has installed them.
  if (existsSync(join(app.project.directory, "node_modules"))) return commands
  // One that git does not ignore would be committed with the change.
  const { ok: ignored } = await tryGit(app.project.directory, ["check-ignore", "node_modules/"])
  return ignored ? [install, ...commands] : commands
}

/** The merges stand whatever happens here, so a refusal is part of the report and not an error. */
async function publishAfter(marks: (Mark | undefined)[], call: ToolCall, app: App): Promise<string> {
  if (marks.some((mark) => mark?.state !== "landed")) return NOT_ALL_LANDED
  if (marks.some((mark) => mark?.warning)) return TESTS_CHANGED
  if (app.config().disabled_tools.includes("evolve_publish")) return "Not published: evolve_publish is switched off."
  return publish({ bump: "patch" }, call, app).catch((error) => `Publishing stopped. ${messageOf(error)}`)
}

function outcomeLine({ id, number, title }: Numbered, marks: Map<string, Mark>): string {
  const mark = marks.get(id)
  return `#${number} ${title}${mark ? ` ${markText(mark)}` : ""}`
}

function describePlan(proposals: Numbered[], tasks: Task[]): string[] {
  return proposals.flatMap((proposal, index) => {
    const { agent, checks, after = [] } = tasks[index] as Task
    const waits = after.length > 0 ? `after ${after.join(" and ")} (same file): ` : ""
    return [
      `#${proposal.number} ${headline(proposal)}`,
      `   ${waits}${[agent, ...checks.map(describeCheck)].join(" → ")}`,
    ]
  })
}

function describeCheck(check: Check): string {
  if (check.kind === "review") return REVIEW_BY + check.agent
  return check.kind === "command" ? check.command : check.kind
}
