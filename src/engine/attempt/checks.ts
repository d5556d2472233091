import reviewPrompt from "../../../rules/tasks/review.md" with { type: "text" }
import verdictPrompt from "../../../rules/tasks/verdict.md" with { type: "text" }
import { headOf, tailOf } from "../../base/clip.ts"
import { messageOf } from "../../base/errors.ts"
import { runShell, type ShellResult } from "../../base/shell.ts"
import { fill } from "../../base/template.ts"
import { fenceOutput } from "../../prompt/sanitizer.ts"
import type { CheckResult } from "../../run/events.ts"
import type { Check } from "../../run/task.ts"
import { hasPromise, jsonOf, PROMISE, verdictOf } from "../../verify/answers.ts"
import { withoutCollisions } from "../../workspace/collisions.ts"
import { leaseHolding } from "../../workspace/leases.ts"
import { endTask, enterPhase, failure, type LiveTask, record, routeRequest } from "../live.ts"
import { askChild, type Child } from "./child.ts"
import type { Site } from "./site.ts"

const MAX_CHECK_OUTPUT = 6000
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
  return undefined
}

/** Records something that the child must mend, as if a check had found it. */
export function finding({ live, state }: LiveTask, name: string, output: string): CheckResult {
  const result = { name, passed: false, output }
  record(live, { type: "checked", task: state.task.id, result })
  return result
}

/** In a workspace, a command gets that workspace's variables, none of which leads back to the user's checkout. */
export async function runCommand(
  task: LiveTask,
  command: string,
  directory: string,
  project: string = directory,
): Promise<CheckResult> {
  const { signal } = task.stop
  const timeoutMs = task.live.app.config().safety.checkTimeoutMs
  const env = { ...leaseHolding(directory)?.variables, PWD: directory, OPENCODE_ULTRA_PROJECT: project }
  const run = (): Promise<ShellResult> => runShell(command, { directory, timeoutMs, env, signal })
  const { passed, output } = await withoutCollisions(command, run, signal)
  return { name: command, passed, output: tailOf(output, MAX_CHECK_OUTPUT) }
}

async function runCheck(task: LiveTask, site: Site, check: Check): Promise<CheckResult> {
  switch (check.kind) {
    case "command":
      return withHints(await runCommand(task, check.command, site.directory), site.hints?.() ?? [])
    case "promise":
      return resultOf("promise", hasPromise(task.state.report) ? [] : [`The answer has no line that is ${PROMISE}`])
    case "schema":
      return resultOf("schema", await schemaFaults(task.state.report, check.schema))
    case "review":
      return review(task, site, check.agent)
  }
}

export function withHints(result: CheckResult, hints: string[]): CheckResult {
  return result.passed ? result : { ...result, output: [result.output, ...hints].join("\n\n") }
}

function resultOf(name: string, faults: string[]): CheckResult {
  return { name, passed: faults.length === 0, output: headOf(faults.join("\n"), MAX_CHECK_OUTPUT) }
}

async function schemaFaults(answer: string, schema: Record<string, unknown>): Promise<string[]> {
  const { Validator } = await import("@cfworker/json-schema")
  let value: unknown
  try {
    value = jsonOf(answer)
  } catch (error) {
    return [`The answer is not JSON: ${messageOf(error)}`]
  }
  const { errors } = new Validator(structuredClone(schema), "2020-12", false).validate(value)
  return errors.map((error) => `${error.instanceLocation}: ${error.error}`)
}

async function review(task: LiveTask, site: Site, agent: string): Promise<CheckResult> {
  const { id, prompt } = task.state.task
  const request = routeRequest(task, { id, agent, prompt: "", needs: [], checks: [], maxIterations: 1 })
  const reviewer: Child = { agent, title: `Review of ${id}`, directory: site.directory, request, reviewer: true }
  const changes = await site.changes()
  const brief = fill(reviewPrompt, {
    goal: prompt,
    directory: site.directory,
    files: changes.files.join(", ") || "none",
    tests: changes.alteredTests.join(", ") || "none",
    diff: fenceOutput(headOf(changes.diff ?? "", MAX_REVIEWED_DIFF)),
  })

  let text = (await askChild(task, reviewer, brief)) ?? ""
  if (!verdictOf(text)) text += `\n\n${await askChild(task, reviewer, fill(verdictPrompt))}`
  const verdict = verdictOf(text)
  const output = tailOf(text, MAX_CHECK_OUTPUT)
  // The implementer has nothing to mend, so trying again would only spend.
  if (!verdict) endTask(task, failure("check", `${agent}'s review gave no verdict, which is not approval:\n${output}`))
  return { name: `review by ${agent}`, passed: verdict === "APPROVE", output }
}
