import { tailOf } from "../../base/clip.ts"
import { formatDuration } from "../../base/format.ts"
import { boundText } from "../../base/overflow.ts"
import { fairShares } from "../../base/share.ts"
import type { Config } from "../../config/schema.ts"
import { fenceOutput } from "../../prompt/sanitizer.ts"
import { gateLines, resultOf } from "../../run/result.ts"
import { countedTasks, type Run, type TaskState } from "../../run/state.ts"
import { type Outcome, succeeded } from "../../run/task.ts"
import { advice } from "./advice.ts"
import { progressLine, resultLines, taskFacts } from "./summary.ts"

/** Past these the hosts keep only the start of a tool's result, which would cost the last tasks theirs. */
const HOST_MAX_BYTES = 48_000
const HOST_MAX_LINES = 1900

const MANY_TASKS = 30
const SMALLEST_SHARE = 200
const MAX_BREAKAGES = 3
const MAX_BROKEN_OUTPUT = 3000

/** Every task's result, for a model. The reports share what room the facts leave. */
export async function reportOf(run: Run, config: Config): Promise<string> {
  const states = countedTasks(run)
  // A very long result is cut in the middle, and a failure must not be what goes.
  if (states.length > MANY_TASKS) states.sort((a, b) => Number(succeeded(a.outcome)) - Number(succeeded(b.outcome)))
  const common = commonNotices(states)
  const heads = states.map((state) => headOf(state, run, common))
  const bodies = states.map(bodyOf)
  const title = `Run ${run.id}: ${progressLine(run)} · ${formatDuration(run.updatedAt - run.createdAt)}`
  const broken = (run.gate?.breakages ?? [])
    .slice(0, MAX_BREAKAGES)
    .map(
      ({ commands, output }) =>
        `Output of \`${commands.join("`, `")}\`:\n${fenceOutput(tailOf(output, MAX_BROKEN_OUTPUT))}`,
    )

  const render = async (room: number): Promise<string> => {
    const shares = fairShares(
      bodies.map((body) => body.length),
      room,
    )
    const sections = bodies.map(async (body, index) => {
      if (!body) return heads[index]
      return `${heads[index]}\n${fenceOutput(await boundText(body, Math.max(shares[index] ?? 0, SMALLEST_SHARE)))}`
    })
    return [
      [title, ...gateLines(run), ...advice(run), ...common].join("\n"),
      ...broken,
      ...(await Promise.all(sections)),
    ].join("\n\n")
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
  const { task } = state
  const result = resultOf(run, state)
  const notices = result.notices.filter((notice) => !common.includes(notice))
  return [
    `## ${task.id}: ${result.verdict}`,
    ...(task.id.endsWith("]") && task.description ? [task.description] : []),
    taskFacts(run, state, run.updatedAt),
    ...resultLines(run, state, { ...result, notices }),
  ].join("\n")
}

/** All that a child or a command wrote, which is why it is fenced. */
function bodyOf({ task, outcome, report, items }: TaskState): string {
  if (items && task.each) return ""
  if (!outcome) return report
  if ("result" in outcome && outcome.result !== undefined) return JSON.stringify(outcome.result)
  return [outcome.report, failureOutput(outcome)].filter(Boolean).join("\n\nOutput of the failure:\n")
}

function failureOutput(outcome: Outcome): string {
  return "detail" in outcome ? outcome.detail.split("\n").slice(1).join("\n") : ""
}
