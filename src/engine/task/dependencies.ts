import { join } from "node:path"
import { messageOf } from "../../base/errors.ts"
import { listed } from "../../base/format.ts"
import { permitShell } from "../../base/shell.ts"
import { untilAborted } from "../../base/waiting.ts"
import type { CheckResult } from "../../run/events.ts"
import { installSteps } from "../../workspace/dependencies/install.ts"
import { missingOutputs, type Rebuild, rebuildSteps, removeOutputs } from "../../workspace/dependencies/rebuild.ts"
import { removeLitter } from "../../workspace/saving.ts"
import type { Workspace } from "../../workspace/workspace.ts"
import { runCommand } from "../commands.ts"
import { type Actor, holdUp, type LiveRun, type LiveTask } from "../live.ts"

/** Why each command was refused, if it was. The user is asked once a run. */
const refusals = new WeakMap<LiveRun, Map<string, Promise<string | undefined>>>()

type Planned = Omit<Rebuild, "outputs"> & { outputs?: string[] }

/** A step that was refused, an install or a build that failed, or stale output that nothing made again. */
export type RefreshFailure = Pick<CheckResult, "name" | "output"> & {
  key: string
  kind: "refused" | "install" | "build" | "removed"
}

/**
 * Gives a function that installs and rebuilds what a workspace's HEAD has outdated. Stale output is removed first, so
 * that no check passes on it.
 */
export function refresherOf(actor: Actor | LiveTask, workspace: Workspace): () => Promise<RefreshFailure[]> {
  const upToDate = new Map<string, string>()
  const taken = { install: new Map<string, Planned>(), build: new Map<string, Planned>() }

  async function take(
    { command, folder, key, outputs = [] }: Planned,
    kind: "install" | "build",
  ): Promise<RefreshFailure | undefined> {
    const name = nameOf({ command, folder })
    upToDate.delete(name)
    await removeOutputs(workspace.directory, outputs)
    if (command) {
      const refusal = await refusalOf(actor, command)
      if (refusal) return { name, key, kind: "refused", output: `Permission was refused. ${refusal}` }
      const { passed, output } = await runCommand(actor, command, join(workspace.directory, folder))
      if (!passed) return { name, key, kind, output }
    }
    const missing = await missingOutputs(workspace.directory, outputs)
    if (missing.length > 0) return { name: listed(missing), key, kind: "removed", output: "" }
    return void upToDate.set(name, key)
  }

  /** A step that is no longer planned was taken for a change that the child has undone, so it is due once more. */
  function due(planned: Planned[], earlier: Map<string, Planned>): Planned[] {
    const undone = [...earlier].filter(([name]) => !planned.some((step) => nameOf(step) === name))
    for (const step of planned) earlier.set(nameOf(step), step)
    const steps = [...undone.map(([, step]) => ({ ...step, key: "undone" })), ...planned]
    return steps.filter((step) => upToDate.get(nameOf(step)) !== step.key)
  }

  return async () => {
    const results: (RefreshFailure | undefined)[] = []
    for (const step of due(await installSteps(workspace), taken.install)) results.push(await take(step, "install"))
    for (const step of due(await rebuildSteps(workspace), taken.build)) results.push(await take(step, "build"))
    // An install may write a lock file, which the user will not get.
    if (results.length > 0) await removeLitter(workspace)
    return results.filter((refreshFailure) => refreshFailure !== undefined)
  }
}

export async function needsRefresh(workspace: Workspace): Promise<boolean> {
  return (await installSteps(workspace)).length + (await rebuildSteps(workspace)).length > 0
}

function nameOf({ command = "no script", folder }: Omit<Planned, "key">): string {
  return folder ? `${command} (in ${folder})` : command
}

/** A check may fail for want of what these would have made. */
export function describeRefreshFailures(refreshFailures: RefreshFailure[]): string[] {
  return refreshFailures.map((refreshFailure) =>
    refreshFailure.kind === "removed"
      ? refreshNotice(refreshFailure)
      : `Before it, \`${refreshFailure.name}\` failed:\n${refreshFailure.output}`,
  )
}

export function refreshNotice({ name, kind }: RefreshFailure): string {
  if (kind === "removed") {
    return `The workspace's stale copy of ${name} was removed, and no build script made it again. If checks need it, build it in them or list it in .worktreeinclude.`
  }
  const why = kind === "refused" ? "was not permitted" : "failed"
  return `\`${name}\` ${why} in the workspace, so the work was checked without what it makes.`
}

export async function refusalOf(actor: Actor | LiveTask, command: string): Promise<string | undefined> {
  const { live, stop } = actor
  const hold = (by?: string): void => ("state" in actor ? holdUp(actor, by) : undefined)
  const answers = refusals.get(live) ?? new Map<string, Promise<string | undefined>>()
  const answer = answers.get(command) ?? permitShell(live.caller, [command]).then(() => undefined, messageOf)
  refusals.set(live, answers.set(command, answer))
  stop.signal.throwIfAborted()
  hold(`needs to run ${command}`)
  return untilAborted(answer, stop.signal).finally(() => hold())
}
