import approvalText from "../../../rules/tasks/approval.md" with { type: "text" }
import conflictText from "../../../rules/tasks/conflict.md" with { type: "text" }
import reviewPrompt from "../../../rules/tasks/review.md" with { type: "text" }
import silentText from "../../../rules/tasks/silent.md" with { type: "text" }
import verdictPrompt from "../../../rules/tasks/verdict.md" with { type: "text" }
import { headOf, shortened } from "../../base/clip.ts"
import { fill } from "../../base/template.ts"
import { fenceOutput } from "../../prompt/sanitizer.ts"
import type { CheckResult } from "../../run/events.ts"
import { type Check, commandsOf, failure, REVIEW_BY } from "../../run/task.ts"
import { checkPromise, checkSchema } from "../../verify/answer-checks.ts"
import { verdictOf } from "../../verify/answers.ts"
import { MAX_CHECK_OUTPUT, summaryOf } from "../../verify/command.ts"
import { runTwice, withHints } from "../commands.ts"
import { endTask, enterPhase, type LiveTask, record } from "../live.ts"
import { askChild, reviewerFor } from "./child.ts"
import type { Site } from "./site.ts"

const MAX_REVIEWED_DIFF = 40_000

/** Runs the task's checks on its latest answer, in order, and gives the first that fails. */
export async function firstFailure(task: LiveTask, site: Site): Promise<CheckResult | undefined> {
  for (const check of task.state.task.checks) {
    enterPhase(task, "checking")
    const result = await runCheck(task, site, check)
    task.stop.signal.throwIfAborted()
    record(task.live, { type: "checked", task: task.state.task.id, result })
    if (!result.passed) return result
  }
  // Checks that passed all along must not make a success of a child that did nothing.
  const isIdle =
    task.state.task.checks.length > 0 && !task.state.report.trim() && (await site.changes()).files.length === 0
  return isIdle
    ? finding(task, "answer", "The turn ended with no answer and no changed file.", fill(silentText))
    : undefined
}

/** Records something that the child must mend, as if a check had found it. */
export function finding({ live, state }: LiveTask, name: string, output: string, advice?: string): CheckResult {
  const result = { name, passed: false, output, advice }
  record(live, { type: "checked", task: state.task.id, result })
  return result
}

export function conflictFinding(task: LiveTask, files: string[]): CheckResult {
  return finding(task, "merge", `These files conflict:\n${files.join("\n")}`, fill(conflictText))
}

export function describeFailure({ name, output }: CheckResult): string {
  return `Failed: ${name}\n${output}`
}

async function runCheck(task: LiveTask, site: Site, check: Check): Promise<CheckResult> {
  switch (check.kind) {
    case "command":
      return runCommandCheck(task, site, check.command)
    case "promise":
      return checkPromise(task.state.report, commandsOf(task.state.task).length > 0)
    case "schema":
      return checkSchema(task.state.report, check.schema)
    case "approval":
      return approval(task)
    case "review":
      return review(task, site, check.agent)
  }
}

async function runCommandCheck(task: LiveTask, site: Site, command: string): Promise<CheckResult> {
  // A later command may need what an earlier one left.
  const isOnly = commandsOf(task.state.task).length === 1
  // A failure that is wrongly confirmed must cost no more than one turn.
  const inPart = task.state.iterations === 1 && task.state.task.maxIterations > 1
  const result = await runTwice(task, command, site.directory, { between: isOnly ? site.tidy : undefined, inPart })
  task.results.set(command, result)
  if (result.passed) return summaryOf(result)
  const history = await (await import("../evidence/starting-tree.ts")).againstStart(task, site, result)
  return summaryOf(withHints(result, [...history, ...(site.hints?.() ?? [])]))
}

/** Asking again after a BLOCK would only wear the verdict down. */
function approval(task: LiveTask): CheckResult {
  const verdict = verdictOf(task.state.report)
  if (verdict === "BLOCK") endTask(task, failure("verdict", "it found something blocking"))
  if (verdict) return { name: "verdict", passed: true, output: "" }
  return { name: "verdict", passed: false, output: "The answer has no verdict.", advice: fill(approvalText) }
}

async function review(task: LiveTask, site: Site, agent: string): Promise<CheckResult> {
  const { prompt } = task.state.task
  const reviewer = reviewerFor(task, agent)
  const changes = await site.changes()
  const brief = fill(reviewPrompt, {
    goal: prompt,
    directory: site.directory,
    files: changes.files.join(", ") || "none",
    tests: changes.alteredTests.join(", ") || "none",
    diff: fenceOutput(headOf(changes.diff ?? "", MAX_REVIEWED_DIFF)),
  })

  let text = (await askChild(task, site, reviewer, () => brief)) ?? ""
  if (!verdictOf(text)) text += `\n\n${await askChild(task, site, reviewer, () => fill(verdictPrompt))}`
  const verdict = verdictOf(text)
  const output = shortened(text, MAX_CHECK_OUTPUT)
  // The implementer has nothing to mend, so trying again would only spend.
  if (!verdict) endTask(task, failure("check", `${agent}'s review gave no verdict, which is not approval:\n${output}`))
  return { name: REVIEW_BY + agent, passed: verdict === "APPROVE", output }
}
