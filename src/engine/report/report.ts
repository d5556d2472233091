import { formatDuration, listed } from "../../base/format.ts"
import { boundText } from "../../base/overflow.ts"
import { fairShares } from "../../base/share.ts"
import type { Config } from "../../config/schema.ts"
import { journal } from "../../journal/database.ts"
import { fenceOutput } from "../../prompt/sanitizer.ts"
import { allSucceeded, type Run, type TaskState } from "../../run/state.ts"
import { type Changes, commandsOf, type Outcome, succeeded } from "../../run/task.ts"
import { overBudget } from "../budget.ts"
import { orchestratorLine, progressLine, taskFacts } from "./summary.ts"

/** Past these the hosts keep only the start of a tool's result, which would cost the last tasks theirs. */
const HOST_MAX_BYTES = 48_000
const HOST_MAX_LINES = 1900

const MANY_TASKS = 30
const SMALLEST_SHARE = 200

/** Every task's result, for a model. The reports share what room the facts leave. */
export async function reportOf(run: Run, config: Config): Promise<string> {
  const states = [...run.tasks.values()]
  // A very long result is cut in the middle, and a failure must not be what goes.
  if (states.length > MANY_TASKS) states.sort((a, b) => Number(succeeded(a.outcome)) - Number(succeeded(b.outcome)))
  const common = commonNotices(states)
  const heads = states.map((state) => headOf(state, run, common))
  const bodies = states.map(bodyOf)
  const title = `Run ${run.id}: ${progressLine(run)} · ${formatDuration(run.updatedAt - run.createdAt)}`

  const render = async (room: number): Promise<string> => {
    const shares = fairShares(
      bodies.map((body) => body.length),
      room,
    )
    const sections = bodies.map(async (body, index) => {
      if (!body) return heads[index]
      return `${heads[index]}\n${fenceOutput(await boundText(body, Math.max(shares[index] ?? 0, SMALLEST_SHARE)))}`
    })
    return [[title, ...advice(run), ...common].join("\n"), ...(await Promise.all(sections))].join("\n\n")
  }

  const limit = config.token_truncation.maxChars
  const fits = (text: string): boolean =>
    text.length <= limit && Buffer.byteLength(text) <= HOST_MAX_BYTES && text.split("\n").length <= HOST_MAX_LINES
  let text = ""
  for (let room = limit; !text || room > SMALLEST_SHARE * states.length; room = Math.floor(room * 0.7)) {
    text = await render(room)
    if (fits(text)) return text
  }
  return boundText(text, Math.min(limit, HOST_MAX_BYTES / 2))
}

/** What holds for several tasks, such as a folder that no workspace has, is said once. */
function commonNotices(states: TaskState[]): string[] {
  const all = states.flatMap(({ outcome }) => outcome?.changes?.notices ?? [])
  return [...Map.groupBy(all, (notice) => notice)].flatMap(([notice, copies]) => (copies.length > 1 ? [notice] : []))
}

function headOf(state: TaskState, run: Run, common: string[]): string {
  const { outcome, task } = state
  const lines = [
    `## ${task.id}: ${statusOf(state)}`,
    ...(task.id.endsWith("]") && task.description ? [task.description] : []),
    taskFacts(state, run.updatedAt),
  ]
  const notices = outcome?.changes?.notices?.filter((notice) => !common.includes(notice)) ?? []
  return [...lines, ...(outcome?.changes ? changeLines(outcome.changes) : []), ...notices].join("\n")
}

function statusOf({ outcome, task, items }: TaskState): string {
  if (!outcome) return "interrupted"
  if (!("detail" in outcome)) {
    if (items) return outcome.status
    return outcome.status === "done"
      ? "done (no command checked it)"
      : `verified by \`${commandsOf(task).join("`, `")}\``
  }
  const reason = outcome.detail.split("\n")[0]
  if (outcome.status === "failed") return `failed (${outcome.cause}): ${reason}`
  if (outcome.status === "parked") return `parked until ${new Date(outcome.until).toISOString()}: ${reason}`
  return `${outcome.status}: ${reason}`
}

function changeLines({ files, alteredTests, landed, keptBranch }: Changes): string[] {
  return [
    files.length > 0 && `Files changed: ${listed(files)}`,
    alteredTests.length > 0 && `Warning: existing tests were changed or deleted; read them: ${listed(alteredTests)}`,
    landed && `Landed as ${landed.from.slice(0, 10)}..${landed.to.slice(0, 10)}.`,
    keptBranch && `Not landed. The work is kept on branch ${keptBranch}.`,
  ].filter((line) => typeof line === "string")
}

/** All that a child or a command wrote, which is why it is fenced. */
function bodyOf({ outcome, report, items }: TaskState): string {
  if (items) return ""
  if (!outcome) return report
  if ("result" in outcome && outcome.result !== undefined) return JSON.stringify(outcome.result)
  return [outcome.report, failureOutput(outcome)].filter(Boolean).join("\n\nOutput of the failure:\n")
}

function failureOutput(outcome: Outcome): string {
  return "detail" in outcome ? outcome.detail.split("\n").slice(1).join("\n") : ""
}

function advice(run: Run): string[] {
  const { problem } = journal()
  const lines = [problem, run.budgetNote, orchestratorLine(run)].filter((line) => line !== undefined)
  if (allSucceeded(run) || run.parent) return lines
  const resume = `agent_runs({ action: "resume", run: "${run.id}"`
  const spent = overBudget(run)
  const stopped = run.tasks.values().some(({ outcome }) => outcome?.status === "failed" && outcome.cause === "budget")
  if (!spent && stopped) {
    return [
      ...lines,
      `Stopped: this message's runs have spent their budget. If the user says to go on, call ${resume} }).`,
    ]
  }
  if (!spent) return problem ? lines : [...lines, `${resume} }) runs only what did not succeed.`]
  const more = run.spent.cost >= run.budget.usd ? `, budgetUsd: ${Math.ceil(run.spent.cost + run.budget.usd)}` : ""
  return [...lines, `Stopped: ${spent}. If the user agrees to spend more, call ${resume}${more} }).`]
}
