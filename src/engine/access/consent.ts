import { join } from "node:path"
import type { App } from "../../app.ts"
import { messageOf } from "../../base/errors.ts"
import { listed } from "../../base/format.ts"
import { checkoutOf } from "../../base/project.ts"
import { permitShell } from "../../base/shell.ts"
import { asShellText } from "../../base/shell-syntax.ts"
import { isRefusal } from "../../host/errors.ts"
import type { ToolCall } from "../../host/port.ts"
import type { RunPlan } from "../../run/events.ts"
import { commandsOf, type Task } from "../../run/task.ts"

type PlannedRun = Pick<
  RunPlan,
  "kind" | "parent" | "directory" | "start" | "setup" | "landing" | "check" | "subject"
> & {
  tasks: Task[]
  hasWriter: boolean
  /** True when work that was written earlier would land. */
  landsEarlierWork: boolean
}

type Consent = Pick<RunPlan, "hooks" | "gateCommands" | "gateRefusal">

/**
 * Asks the host's permissions for all that the engine itself will do on the caller's behalf. Rejects when refused. Only
 * a refused gate does not stop the run, since nobody asked for it by name.
 */
export async function obtainConsent(app: App, call: ToolCall, plan: PlannedRun): Promise<Consent> {
  const { tasks, check, setup, landing, landsEarlierWork } = plan
  const commands = [...tasks.filter((task) => !task.each).flatMap(commandsOf), ...(check ? [check] : [])]
  const isRemote = tasks.some((task) => task.remote)
  const [hooks, gateCommands] = await Promise.all([runsHooks(app, plan), gateFor(app, plan)])
  if (setup && landing) commands.push(setup)
  if (hooks) commands.push("git commit")
  if (landing && isRemote) {
    const { fleetOf } = await import("../../fleet/settings.ts")
    commands.push(`git push ${asShellText((await fleetOf(app.config(), landing.checkout)).remote, "")}`)
  }

  const refused = (what: string) => (error: unknown) => {
    const why = isRefusal(error) ? "permission was refused" : "OpenCode could not be asked for permission"
    throw new Error(`Nothing was started: ${why} for ${what}. ${messageOf(error)}`, { cause: error })
  }
  // Those edits are not made under this session's rules, so a caller that may not edit may not bring them in.
  if (landing && (isRemote || landsEarlierWork)) {
    await call.permit({ permission: "edit", patterns: [join(landing.checkout, "*")] }).catch(refused("editing files"))
  }
  await permitShell(call, commands).catch(refused(listed([...new Set(commands)])))
  const unasked = gateCommands.filter((command) => !commands.includes(command))
  const gateRefusal = await permitShell(call, unasked).then(() => undefined, messageOf)
  call.signal.throwIfAborted()
  return { hooks, gateCommands, gateRefusal }
}

/** Whether commits will run the repository's hooks. Undefined where there are no commits, or no hooks. */
async function runsHooks(
  { config }: App,
  { landing, kind, subject, directory }: PlannedRun,
): Promise<boolean | undefined> {
  const makesCommits = subject?.isForPublishing || (landing && landing.land !== "changes" && kind !== "fleet")
  if (!makesCommits) return undefined
  if (!config().landing.hooks) return false
  const { commitRulesOf, hooksOf } = await import("../../landing/hooks.ts")
  return hooksOf(await commitRulesOf(landing?.checkout ?? (checkoutOf(directory) as string))).length > 0 || undefined
}

/** A nested run's work, or a worker's, meets the gate of the run that it is for. */
async function gateFor({ config }: App, plan: PlannedRun): Promise<string[]> {
  const { hasWriter, parent, kind, directory, start, tasks } = plan
  const { gate, evidence } = config().verify
  const checkout = checkoutOf(directory)
  if (!hasWriter || parent || kind === "fleet" || !checkout || !start || (!evidence && !gate)) return []
  const { gateOf, withoutRepeats } = await import("../../verify/gate.ts")
  const declared = gateOf(config(), directory, checkout)
  if (kind !== "evolve") return declared
  // Evolve's tasks share a check that runs the project's tests. With that in the gate, one run serves both.
  const own = new Set(tasks.flatMap(commandsOf))
  return withoutRepeats([...own, ...(config().evolve_exe.skipTests ? [] : declared)], directory)
}
