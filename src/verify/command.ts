import { tailOf } from "../base/clip.ts"
import { endProcessesWith } from "../base/processes.ts"
import { runShell, type ShellOptions, type ShellResult } from "../base/shell.ts"
import type { CheckResult } from "../run/events.ts"
import { withoutCollisions } from "../workspace/collisions.ts"
import { leaseHolding } from "../workspace/leases.ts"

export const MAX_CHECK_OUTPUT = 6000

/** A daemon leaves its process group, but keeps its environment. These mark it as one command's, and one run's. */
const COMMAND_MARK = "OPENCODE_ULTRA_COMMAND"
const RUN_MARK = "OPENCODE_ULTRA_RUN"

export type CommandOptions = Pick<ShellOptions, "printed"> & {
  runID: string
  directory: string
  timeoutMs: number
  signal: AbortSignal
  /** For `worktree.setup`: the user's own folder. A server that setup starts stays up for the checks. */
  setupFrom?: string
}

/** In a workspace, a command gets that workspace's variables, none of which leads back to the user's checkout. */
export async function runCheckCommand(command: string, options: CommandOptions): Promise<CheckResult> {
  const { runID, directory, timeoutMs, signal, setupFrom, printed } = options
  const mark = crypto.randomUUID()
  const own = {
    PWD: directory,
    OPENCODE_ULTRA_PROJECT: setupFrom ?? directory,
    [RUN_MARK]: runID,
    [COMMAND_MARK]: mark,
  }
  const [lease, isSetup] = [leaseHolding(directory), setupFrom !== undefined]
  const env = { ...lease?.variables, ...(isSetup && lease?.setupVariables), ...own }
  let since = 0
  const run = async (): Promise<ShellResult> => {
    since = Date.now()
    await using leftovers = new AsyncDisposableStack()
    leftovers.defer(() => endProcessesWith(COMMAND_MARK, mark))
    const result = await runShell(command, { directory, timeoutMs, env, signal, printed, leaveJobs: isSetup })
    if (isSetup && result.passed) leftovers.move()
    return result
  }
  const { passed, output } = await withoutCollisions(command, run, signal)
  return { name: command, passed, output: tailOf(output, MAX_CHECK_OUTPUT), ms: Date.now() - since }
}

/** Waiting out a time limit twice would cost more than it could tell. */
export function mayBeFlaky({ passed, output }: CheckResult): boolean {
  return !passed && !/^\(stopped after .*\)$/m.test(output)
}

export function namesPath(command: string, path: string): boolean {
  return new RegExp(`(?<![\\w./-])${RegExp.escape(path)}(?![\\w.-])`).test(command)
}

/** Ends what the commands of a run left running when its process died. */
export function endProcessesOf(runID: string): Promise<void> {
  return endProcessesWith(RUN_MARK, runID)
}
