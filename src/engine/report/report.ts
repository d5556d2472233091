import { shortened } from "../../base/clip.ts"
import { formatDuration, oneLine, plural } from "../../base/format.ts"
import { boundText, keepWhole } from "../../base/overflow.ts"
import { fairShares } from "../../base/share.ts"
import type { Config } from "../../config/schema.ts"
import { fenceOutput } from "../../prompt/sanitizer.ts"
import { labelOf } from "../../run/failures.ts"
import { resultOf } from "../../run/result.ts"
import { openFindings } from "../../run/review.ts"
import { countedTasks, type Run, runMs, type TaskState } from "../../run/state.ts"
import type { Outcome } from "../../run/task.ts"
import { gateLines } from "../../run/verdicts.ts"
import { advice } from "./advice.ts"
import { type Extent, MANY_TASKS, mostTellingFirst, overviewLines, WHOLE } from "./overview.ts"
import { progressLine, resultLines, taskFacts } from "./summary.ts"

/** Past these the hosts keep only the start of a tool's result, which would cost the last tasks theirs. */
const HOST_MAX_BYTES = 48_000
const HOST_MAX_LINES = 1900

const SMALLEST_SHARE = 200
/** A report's fence, and the note that it was cut. */
const FRAME = { whole: 60, cut: 200 }
const OVERVIEW = { lines: 8, values: 40 }
const MAX_COMMON_NOTICES = 10
const MAX_BREAKAGES = 3
const MAX_BROKEN_OUTPUT = 3000

type Section = { head: string; body: string }

/** Every task's result, for a model. Where not all fit, it has the most telling, and names a file with the rest. */
export async function reportOf(run: Run, config: Config): Promise<string> {
  const states = countedTasks(run)
  const limit = config.token_truncation.maxChars
  const common = commonNotices(states)
  const sectionOf = (state: TaskState): Section => ({ head: headingOf(state, run, common), body: bodyOf(state) })
  const lead = leadOf(run, OVERVIEW, common)
  if (states.length <= MANY_TASKS) return fitted(lead, states.map(sectionOf), limit)

  const sections = mostTellingFirst(run).map(sectionOf)
  const room = Math.min(limit, HOST_MAX_BYTES) - lead.length
  if (countFitting(sections, room) === sections.length) return fitted(lead, sections, limit)
  // The other half is for their reports.
  const shown = sections.slice(0, countFitting(sections, room / 2))
  const whole = await keepWhole([leadOf(run, WHOLE, common), ...sections.map(sectionText)].join("\n\n"))
  return fitted(`${lead}\n\n[${plural(sections.length - shown.length, "task")} left out. ${whole}]`, shown, limit)
}

function leadOf(run: Run, extent: Extent, common: string[]): string {
  const title = `Run ${run.id}: ${progressLine(run)} · ${formatDuration(runMs(run, run.updatedAt))}`
  const broken = (run.gate?.breakages ?? [])
    .slice(0, MAX_BREAKAGES)
    .map(
      ({ commands, output }) =>
        `Output of \`${commands.join("`, `")}\`:\n${fenceOutput(shortened(output, MAX_BROKEN_OUTPUT))}`,
    )
  // No writer is sent these, and the proof's command is of no use without its files.
  const proofs = (run.subject ? openFindings(run.review) : [])
    .flatMap(({ proof }) => proof ?? [])
    .slice(0, MAX_BREAKAGES)
    .map(
      ({ command, patch }) =>
        `The reviewer's test for \`${oneLine(command)}\`, which is not in the checkout:\n${fenceOutput(shortened(patch, MAX_BROKEN_OUTPUT))}`,
    )
  const lines = [title, ...overviewLines(run, extent), ...gateLines(run), ...advice(run), ...common]
  return [lines.join("\n"), ...broken, ...proofs].join("\n\n")
}

/** How many of the first sections fit, with their reports at the shortest. */
function countFitting(sections: Section[], room: number): number {
  let left = room
  const firstOut = sections.findIndex(({ head, body }) => {
    left -= head.length + (body.length > SMALLEST_SHARE ? SMALLEST_SHARE + FRAME.cut : body.length + FRAME.whole)
    return left < 0
  })
  return firstOut < 0 ? sections.length : firstOut
}

/** The reports share what room the facts leave. */
async function fitted(lead: string, sections: Section[], limit: number): Promise<string> {
  const render = async (room: number): Promise<string> => {
    const shares = fairShares(
      sections.map(({ body }) => body.length),
      room,
    )
    const texts = sections.map(async ({ head, body }, index) =>
      sectionText({ head, body: await boundText(body, Math.max(shares[index] ?? 0, SMALLEST_SHARE)) }),
    )
    return [lead, ...(await Promise.all(texts))].join("\n\n")
  }

  const fits = (text: string): boolean =>
    text.length <= limit && Buffer.byteLength(text) <= HOST_MAX_BYTES && text.split("\n").length <= HOST_MAX_LINES
  for (let room = limit; ; room = Math.floor(room * 0.7)) {
    const text = await render(room)
    if (fits(text)) return text
    if (room <= SMALLEST_SHARE * sections.length) return boundText(text, Math.min(limit, HOST_MAX_BYTES / 2))
  }
}

function sectionText({ head, body }: Section): string {
  return body ? `${head}\n${fenceOutput(body)}` : head
}

/** What holds for several tasks, such as a folder that no workspace has, is said once. */
function commonNotices(states: TaskState[]): string[] {
  const all = states.flatMap(({ outcome }) => outcome?.changes?.notices ?? [])
  return [...Map.groupBy(all, (notice) => notice)]
    .flatMap(([notice, copies]) => (copies.length > 1 ? [notice] : []))
    .slice(0, MAX_COMMON_NOTICES)
}

function headingOf(state: TaskState, run: Run, common: string[]): string {
  const { task } = state
  const result = resultOf(run, state)
  const notices = result.notices.filter((notice) => !common.includes(notice))
  return [
    `## ${task.id}: ${result.verdict}`,
    ...(task.id.endsWith("]") && task.description
      ? [task.description]
      : task.item === undefined
        ? []
        : [labelOf(state)]),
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
