import { showCommand } from "../journal/running-commands.ts"
import type { CheckResult } from "../run/events.ts"
import { type CommandOptions, type CommandResult, runCheckCommand } from "../verify/command.ts"
import { hasFailed } from "../verify/compare.ts"
import { filesBeside, repeatsIn } from "../verify/rerun.ts"
import { topOf } from "./folders.ts"
import type { Actor, LiveTask } from "./live.ts"
import { launcherAt, refusalHints } from "./sandbox.ts"
import { waiterFor } from "./waits.ts"

/** The test files in `skip` need not run. */
export type Rerun = { alone?: boolean; skip?: string[] }

/**
 * A failure counts only when it repeats alone. `between` removes what the first run left. With `inPart`, it is enough
 * that it repeats in its own file, though a test that needs the other files always does.
 */
export async function runTwice(
  actor: Actor,
  command: string,
  directory: string,
  { between, inPart }: { between?: () => Promise<void>; inPart?: boolean } = {},
): Promise<CommandResult> {
  const first = await runCheck(actor, command, directory)
  const repeats = first.overlapped || actor.live.app.config().verify.evidence
  // Waiting out a time limit twice would cost more than it could tell.
  if (first.passed || first.timedOut || !repeats) return first
  await between?.()
  const failures = first.tests?.filter(hasFailed) ?? []
  const skip = inPart ? filesBeside(first, failures) : []
  if (skip.length > 0) {
    if (repeatsIn(await runCheck(actor, command, directory, { alone: true, skip }), failures)) return first
    await between?.()
  }
  const second = await runCheck(actor, command, directory, { alone: true })
  return second.passed && !first.overlapped ? { ...second, flaky: true } : second
}

/** Runs a command as in CI, and learns its tests' results. */
export function runCheck(
  actor: Actor,
  command: string,
  directory: string,
  { alone, skip }: Rerun = {},
): Promise<CommandResult> {
  const { run, app } = actor.live
  const observe = { top: topOf(run, directory), junit: app.config().verify.junit, skip }
  return runCommand(actor, command, directory, { observe, alone, waiter: waiterFor(actor, "checks") })
}

export async function runCommand(
  actor: Actor | LiveTask,
  command: string,
  directory: string,
  options?: Pick<CommandOptions, "setupFrom" | "observe" | "alone" | "waiter">,
): Promise<CommandResult> {
  const { live, stop } = actor
  const timeoutMs = live.app.config().safety.checkTimeoutMs
  const runID = live.run.id
  using shown = showCommand(runID, "state" in actor ? actor.state.task.id : undefined, command)
  const { printed } = shown
  const launcher = await launcherAt(live.app, directory, live)
  const how = { ...options, runID, directory, timeoutMs, signal: stop.signal, printed, launcher }
  const result = await runCheckCommand(command, how)
  return withHints(result, launcher ? refusalHints(directory, result.output) : [])
}

export function withHints<T extends CheckResult>(result: T, hints: string[]): T {
  return result.passed ? result : { ...result, output: [result.output, ...hints].join("\n\n") }
}
