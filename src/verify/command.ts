import { environment } from "../base/environment.ts"
import { endProcessesWith, withMark } from "../base/processes.ts"
import { runShell, type ShellOptions, type ShellResult } from "../base/shell.ts"
import type { CheckResult, Waiter } from "../run/events.ts"
import { leaseHolding } from "../workspace/leases.ts"
import { failedByObserving, type ObserveOptions, startObserving } from "./results/observe.ts"
import type { Observed } from "./results/observed.ts"
import { checkOutput } from "./results/output.ts"
import { inTurn } from "./turns.ts"

export const MAX_CHECK_OUTPUT = 6000

/** A daemon leaves its process group, but keeps its environment. These mark it as one command's, and one run's. */
const COMMAND_MARK = "OPENCODE_ULTRA_COMMAND"
const RUN_MARK = "OPENCODE_ULTRA_RUN"

/** No watch mode, and no result replayed from a cache. */
const AS_IN_CI = { CI: "true", TURBO_FORCE: "true", NX_SKIP_NX_CACHE: "true", NX_DAEMON: "false" }

export type CommandOptions = Pick<ShellOptions, "printed" | "launcher"> & {
  runID: string
  directory: string
  timeoutMs: number
  signal: AbortSignal
  /** For `worktree.setup`: the user's own folder. A server that setup starts stays up for the checks. */
  setupFrom?: string
  /** Runs it as in CI, and learns its tests' results. Not for installs, builds or setup. */
  observe?: ObserveOptions
  /** No other check of this process runs meanwhile. */
  alone?: boolean
  waiter?: Waiter
}

export type CommandResult = CheckResult & Observed & Pick<ShellResult, "timedOut"> & { overlapped?: boolean }

/** In a workspace, a command gets that workspace's variables, none of which leads back to the user's checkout. */
export async function runCheckCommand(command: string, options: CommandOptions): Promise<CommandResult> {
  const { runID, directory, timeoutMs, signal, setupFrom, printed, observe, alone = false } = options
  const mark = crypto.randomUUID()
  const own = {
    PWD: directory,
    OPENCODE_ULTRA_PROJECT: setupFrom ?? directory,
    [RUN_MARK]: runID,
    [COMMAND_MARK]: mark,
  }
  const [lease, isSetup] = [leaseHolding(directory), setupFrom !== undefined]
  const env = { ...lease?.variables, ...(isSetup && lease?.setupVariables), ...own }
  const owner =
    Object.entries((isSetup && lease?.setupVariables) || {})[0] ?? ([COMMAND_MARK, mark] as [string, string])
  let [since, start, watching] = [0, "", observe]
  const run = async (): Promise<ShellResult & Observed> => {
    ;[since, start] = [Date.now(), ""]
    // If watching fails, as on a full disk, the command still runs and its tests are unknown.
    await using observer =
      watching &&
      (await startObserving(command, { ...watching, directory, env: environment(env) }).catch(() => undefined))
    const heard = (text: string): void => {
      if (start.length < MAX_CHECK_OUTPUT) start += text
      observer?.heard(text)
    }
    await using leftovers = new AsyncDisposableStack()
    leftovers.defer(() => endProcessesWith(COMMAND_MARK, mark))
    const result = await runShell(withMark(command, ...owner), {
      directory,
      timeoutMs,
      signal,
      printed,
      heard,
      launcher: options.launcher,
      leaveJobs: isSetup,
      env: { ...env, ...(observe && AS_IN_CI), ...observer?.variables },
    })
    if (isSetup && result.passed) leftovers.move()
    if (!observer || result.timedOut) return result
    if (failedByObserving(result)) {
      watching = undefined
      await leftovers.disposeAsync()
      return await run()
    }
    return { ...result, ...(await observer.finish(result.passed).catch(() => undefined)) }
  }
  const result = await (observe ? inTurn({ alone, signal, waiter: options.waiter }, run) : run())
  return {
    name: command,
    ...result,
    output: checkOutput({ ...result, start }, MAX_CHECK_OUTPUT),
    ms: Date.now() - since,
  }
}

/** What the journal keeps of a result. */
export function summaryOf({ name, passed, output, advice, flaky, ms }: CheckResult): CheckResult {
  return { name, passed, output, advice, flaky, ms }
}

export function namesPath(command: string, path: string): boolean {
  return new RegExp(`(?<![\\w./-])${RegExp.escape(path)}(?![\\w.-])`).test(command)
}

/** Ends what the commands of a run left running when its process died. */
export function endProcessesOf(runID: string): Promise<void> {
  return endProcessesWith(RUN_MARK, runID)
}
