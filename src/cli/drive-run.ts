import type { Project } from "../base/project.ts"
import { runOutline } from "../engine/report/summary.ts"
import type { Order } from "../headless/mailbox.ts"
import { requestCancel, type StoredRun } from "../journal/runs.ts"
import { liveProgress, printable } from "./live-progress.ts"
import { startOpenCode } from "./own-opencode.ts"
import { runAsJson } from "./run-json.ts"

const STOPPED = 130

export const driveFlags = {
  budget: { type: "string", valueHint: "USD", description: "The most that the whole run may spend" },
  model: {
    type: "string",
    valueHint: "provider/model",
    description: "For tasks that name none; by default OpenCode's",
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
export async function driveRun(
  project: Project,
  order: Order,
  options: { model?: string; json?: boolean },
): Promise<void> {
  const opencode = await startOpenCode(project, "opencode-ultra run", options.model)
  let runID: string | undefined
  let stopping = false
  const stop = (): void => {
    if (stopping || !runID) process.exit(STOPPED)
    stopping = true
    requestCancel(runID)
  }
  process.on("SIGINT", stop).on("SIGTERM", stop)
  try {
    runID = await opencode.order(order)
    const run = await opencode.follow(runID, liveProgress())
    printResult(run, options.json)
    process.exitCode = run.status === "succeeded" ? 0 : stopping ? STOPPED : 1
  } finally {
    await opencode.close()
  }
}

export function printResult(run: StoredRun, json: boolean | undefined): void {
  console.log(json ? JSON.stringify(runAsJson(run), null, 2) : printable(resultText(run)))
}

/** The outline, then the reports that no other task took in, and the output of each failure. */
function resultText(run: StoredRun): string {
  const states = [...run.tasks.values()]
  const consumed = new Set(states.flatMap(({ task, items = [] }) => [...task.needs, ...items]))
  const sections = states.flatMap(({ task, outcome, items }) => {
    if (outcome?.status === "failed" && !items) return [`## ${task.id} failed\n${outcome.detail}`]
    return outcome?.report && !consumed.has(task.id) ? [`## ${task.id}\n${outcome.report}`] : []
  })
  const advice = run.status === "succeeded" ? [] : [`To finish it: opencode-ultra resume ${run.id}`]
  return [runOutline(run), ...sections, ...advice].join("\n\n")
}
