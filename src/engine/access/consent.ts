import { join } from "node:path"
import type { App } from "../../app.ts"
import { messageOf } from "../../base/errors.ts"
import { listed } from "../../base/format.ts"
import { permitShell } from "../../base/shell.ts"
import { asShellText } from "../../base/shell-syntax.ts"
import { isRefusal } from "../../host/errors.ts"
import type { ToolCall } from "../../host/port.ts"
import type { RunPlan } from "../../run/events.ts"
import { commandsOf, type Task } from "../../run/task.ts"

type Intent = Pick<RunPlan, "setup" | "landing" | "check" | "hooks"> & {
  tasks: Task[]
  /** True when work that was written earlier would land. */
  landsEarlierWork: boolean
}

/** Asks the host's permissions for all that the engine itself will do on the caller's behalf. Rejects when refused. */
export async function obtainConsent(
  app: App,
  call: ToolCall,
  { tasks, check, setup, landing, hooks, landsEarlierWork }: Intent,
): Promise<void> {
  const commands = [...tasks.filter((task) => !task.each).flatMap(commandsOf), ...(check ? [check] : [])]
  const isRemote = tasks.some((task) => task.remote)
  if (setup && landing) commands.push(setup)
  if (landing && hooks && landing.land !== "changes") commands.push("git commit")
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
  call.signal.throwIfAborted()
}
