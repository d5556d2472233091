import { showCommand } from "../journal/running-commands.ts"
import type { CheckResult } from "../run/events.ts"
import { mayBeFlaky, runCheckCommand } from "../verify/command.ts"
import type { Actor, LiveTask } from "./live.ts"

/** A failure that passes when it is run again is a flaky pass. `between` removes what the first run left. */
export async function runTwice(
  actor: Actor,
  command: string,
  directory: string,
  between?: () => Promise<void>,
): Promise<CheckResult> {
  const first = await runCommand(actor, command, directory)
  if (!mayBeFlaky(first) || !actor.live.app.config().verify.evidence) return first
  await between?.()
  const second = await runCommand(actor, command, directory)
  return second.passed ? { ...second, flaky: true } : first
}

export async function runCommand(
  actor: Actor | LiveTask,
  command: string,
  directory: string,
  setupFrom?: string,
): Promise<CheckResult> {
  const { live, stop } = actor
  const timeoutMs = live.app.config().safety.checkTimeoutMs
  const runID = live.run.id
  using shown = showCommand(runID, "state" in actor ? actor.state.task.id : undefined, command)
  const { printed } = shown
  return await runCheckCommand(command, { runID, directory, timeoutMs, signal: stop.signal, setupFrom, printed })
}

export function withHints(result: CheckResult, hints: string[]): CheckResult {
  return result.passed ? result : { ...result, output: [result.output, ...hints].join("\n\n") }
}
