import { listed } from "../base/format.ts"
import type { Project } from "../base/project.ts"
import { nextSteps, resumingInShell } from "../engine/report/advice.ts"
import { MANY_TASKS, mostTellingFirst } from "../engine/report/overview.ts"
import { runOutline } from "../engine/report/summary.ts"
import type { Order } from "../headless/mailbox.ts"
import { requestCancel, type StoredRun } from "../journal/runs.ts"
import { unverifiedTasks } from "../run/result.ts"
import { countedTasks } from "../run/state.ts"
import { liveProgress, printable } from "./live-progress.ts"
import { startOpenCode } from "./own-opencode.ts"
import { runAsJson } from "./run-json.ts"

const STOPPED = 130
/** A run begins a moment before this process hears its id, and should be stopped cleanly even then. */
const ID_WAIT_MS = 2000

type Options = { json?: boolean; "require-verified"?: boolean }

export const driveFlags = {
  budget: { type: "string", valueHint: "USD", description: "The most that the whole run may spend" },
  model: {
    type: "string",
    valueHint: "provider/model",
    description: "For tasks that name none; by default OpenCode's",
  },
  "require-verified": {
    type: "boolean",
    description: "Exit with 1 unless every task that had a check or changed files is verified",
  },
  json: { type: "boolean", description: "Print the result as JSON" },
} as const

export function budgetFrom(text: string | undefined): number | undefined {
  if (text === undefined) return undefined
  const usd = Number(text.replace(/^\$/, ""))
  if (!(usd > 0 && Number.isFinite(usd)))
    throw new Error(`--budget is a number of US dollars above 0, such as 2.50, not "${text}".`)
  return usd
}

/** Starts or resumes a run in an OpenCode of its own, prints the result and sets the exit code. */
export async function driveRun(project: Project, order: Order, options: Options & { model?: string }): Promise<void> {
  const opencode = await startOpenCode(project, "opencode-ultra run", options.model)
  let runID: string | undefined
  let stopping = false
  const stop = (): void => {
    if (stopping) process.exit(STOPPED)
    stopping = true
    if (runID) requestCancel(runID)
    else setTimeout(() => runID || process.exit(STOPPED), ID_WAIT_MS).unref()
  }
  process.on("SIGINT", stop).on("SIGTERM", stop)
  try {
    runID = await opencode.order(order)
    if (stopping) requestCancel(runID)
    const run = await opencode.follow(runID, liveProgress())
    conclude(run, options)
    if (stopping && run.status !== "succeeded") process.exitCode = STOPPED
  } finally {
    await opencode.close()
  }
}

/** Prints the result and sets the exit code. */
export function conclude(run: StoredRun, options: Options): void {
  console.log(options.json ? JSON.stringify(runAsJson(run), null, 2) : printable(resultText(run)))
  const unverified = options["require-verified"] ? unverifiedTasks(run).map(({ task }) => task.id) : []
  if (unverified.length > 0) console.error(printable(`Not verified: ${listed(unverified)}`))
  process.exitCode = run.status === "succeeded" && unverified.length === 0 ? 0 : 1
}

/** The outline, then the reports that no other task took in, and the output of each failure. */
function resultText(run: StoredRun): string {
  const states = countedTasks(run)
  const consumed = new Set(states.flatMap(({ task, items = [] }) => [...task.needs, ...items]))
  const sections = (states.length > MANY_TASKS ? mostTellingFirst(run) : states).flatMap(({ task, outcome, items }) => {
    if (outcome?.status === "failed" && outcome.cause === "verdict") return [`## ${task.id}\n${outcome.report}`]
    if (outcome?.status === "failed" && !(items && task.each)) return [`## ${task.id} failed\n${outcome.detail}`]
    return outcome?.report && !consumed.has(task.id) ? [`## ${task.id}\n${outcome.report}`] : []
  })
  const broken = (run.gate?.breakages ?? []).map(({ commands, output }) => `## ${commands.join(", ")} fails\n${output}`)
  const advice = run.status === "succeeded" ? [] : [`To finish it: ${nextSteps(run, resumingInShell(run)).join("\n")}`]
  const more = Math.max(sections.length - MANY_TASKS, 0) + Math.max(broken.length - MANY_TASKS, 0)
  const rest = more > 0 ? [`And ${more} more: opencode-ultra runs ${run.id} --json`] : []
  return [runOutline(run), ...sections.slice(0, MANY_TASKS), ...broken.slice(0, MANY_TASKS), ...rest, ...advice].join(
    "\n\n",
  )
}
