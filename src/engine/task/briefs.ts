import approvalText from "../../../rules/tasks/approval.md" with { type: "text" }
import attachedText from "../../../rules/tasks/attached.md" with { type: "text" }
import blockedText from "../../../rules/tasks/blocked.md" with { type: "text" }
import checkText from "../../../rules/tasks/check.md" with { type: "text" }
import continueText from "../../../rules/tasks/continue.md" with { type: "text" }
import lacksText from "../../../rules/tasks/lacks-uncommitted.md" with { type: "text" }
import begunText from "../../../rules/tasks/maybe-begun.md" with { type: "text" }
import mendText from "../../../rules/tasks/mend.md" with { type: "text" }
import movedText from "../../../rules/tasks/moved.md" with { type: "text" }
import needsText from "../../../rules/tasks/needs.md" with { type: "text" }
import notesText from "../../../rules/tasks/notes.md" with { type: "text" }
import promiseText from "../../../rules/tasks/promise.md" with { type: "text" }
import protectText from "../../../rules/tasks/protect.md" with { type: "text" }
import retryText from "../../../rules/tasks/retry.md" with { type: "text" }
import schemaText from "../../../rules/tasks/schema.md" with { type: "text" }
import scopeText from "../../../rules/tasks/scope.md" with { type: "text" }
import subjectText from "../../../rules/tasks/subject.md" with { type: "text" }
import workspaceText from "../../../rules/tasks/workspace.md" with { type: "text" }
import { headOf, tailOf } from "../../base/clip.ts"
import { boundText } from "../../base/overflow.ts"
import { fairShares } from "../../base/share.ts"
import { fill } from "../../base/template.ts"
import { latestAttachments } from "../../prompt/attachments.ts"
import { fenceOutput } from "../../prompt/sanitizer.ts"
import type { CheckResult } from "../../run/events.ts"
import type { Check } from "../../run/task.ts"
import { topOf } from "../folders.ts"
import type { LiveTask } from "../live.ts"
import { takeSteering } from "./steering.ts"

const MAX_NEEDS_TEXT = 40_000
const MAX_NOTES = 6000
const SHOWN_SUBJECTS = 4

/** What a child is told next. A new session gets the whole task; one that knows it gets only what is new. */
export async function nextMessage(
  task: LiveTask,
  turn: {
    directory: string
    subjects?: string[]
    movedFrom?: string
    knowsTask: boolean
    maybeBegun: boolean
    failed?: CheckResult
  },
): Promise<string> {
  const { report, task: spec } = task.state
  const parts = turn.knowsTask ? [] : await wholeTask(task, turn.directory)
  if (turn.maybeBegun && !report) parts.push(fill(begunText))
  if (!turn.knowsTask && turn.subjects && !spec.checks.some(({ kind }) => kind === "schema")) {
    const subjects = turn.subjects.slice(0, SHOWN_SUBJECTS).map((subject) => headOf(subject, 100))
    parts.push(fill(subjectText, { subjects: fenceOutput(subjects.join("\n")) }))
  }
  if (turn.movedFrom) parts.push(fill(movedText, { directory: turn.directory, before: turn.movedFrom }))
  if (!turn.knowsTask && report) parts.push(fill(notesText, { notes: fenceOutput(tailOf(report, MAX_NOTES)) }))
  const steering = turn.knowsTask ? [] : task.state.steering.flatMap(({ heard, message }) => (heard ? [message] : []))
  steering.push(...takeSteering(task))
  if (turn.failed) parts.push(retryMessage(turn.failed))
  else if (turn.knowsTask && steering.length === 0) parts.push(fill(continueText))
  // A long loop may have been compacted since it was told how to end.
  if (turn.knowsTask && spec.checks.some((check) => check.kind === "promise")) parts.push(fill(promiseText))
  return [...parts, ...steering].join("\n\n")
}

export function retryMessage({ name, output, advice = fill(mendText) }: CheckResult): string {
  return fill(retryText, { name, output: fenceOutput(output), advice, wayOut: fill(blockedText) })
}

export async function wholeTask(task: LiveTask, directory: string): Promise<string[]> {
  const { checks, isolate, protect, files } = task.state.task
  const lacks = task.state.workspace?.land === "changes" ? "" : fill(lacksText)
  const { run } = task.live
  const [copy, checkout] = [topOf(run, directory), topOf(run, run.directory)]
  const start = run.folder ? `. Your working directory, where relative paths start, is its folder ${run.folder}` : ""
  const place = isolate ? [fill(workspaceText, { copy, checkout, start, lacks })] : []
  const bounds = [
    ...(files ? [fill(scopeText, { files: files.join(", ") })] : []),
    ...(protect ? [fill(protectText, { files: protect.join(", ") })] : []),
  ]
  const wayOut =
    bounds.length > 0 || checks.some(({ kind }) => kind !== "schema" && kind !== "approval") ? [fill(blockedText)] : []
  const paths = task.state.task.agent === "multimodal-looker" ? latestAttachments(task.live.caller.rootID) : []
  const attached = paths.length > 0 ? [fill(attachedText, { paths: paths.join(", ") })] : []
  return [await promptWithNeeds(task), ...attached, ...place, ...bounds, ...checks.flatMap(describeCheck), ...wayOut]
}

export async function promptWithNeeds({ live, state }: LiveTask): Promise<string> {
  const { prompt, needs } = state.task
  const reports = needs.map((id) => live.run.tasks.get(id)?.outcome?.report ?? "")
  const shares = fairShares(
    reports.map((report) => report.length),
    MAX_NEEDS_TEXT,
  )
  const bounded = await Promise.all(reports.map((report, index) => boundText(report, shares[index] ?? 0)))
  const handed = bounded.map((report, index) =>
    fill(needsText, { id: needs[index] ?? "", report: fenceOutput(report) }),
  )
  return [prompt, ...handed].join("\n\n")
}

function describeCheck(check: Check): string[] {
  if (check.kind === "command") return [fill(checkText, { command: check.command })]
  if (check.kind === "schema") return [fill(schemaText, { schema: JSON.stringify(check.schema) })]
  if (check.kind === "approval") return [fill(approvalText)]
  return check.kind === "promise" ? [fill(promiseText)] : []
}
