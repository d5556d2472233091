import { once } from "node:events"
import { join } from "node:path"
import { messageOf } from "../base/errors.ts"
import { removeTree } from "../base/folders.ts"
import { permitShell } from "../base/shell.ts"
import type { CheckResult } from "../journal/events.ts"
import { installSteps } from "../workspace/dependencies/install.ts"
import { rebuildSteps } from "../workspace/dependencies/rebuild.ts"
import type { Step } from "../workspace/dependencies/types.ts"
import { removeLitter } from "../workspace/saving.ts"
import type { Workspace } from "../workspace/workspace.ts"
import { runCommand } from "./checks.ts"
import { holdUp, type LiveRun, type LiveTask } from "./live.ts"

/** Why each command was refused, if it was. The user is asked once a run. */
const refusals = new WeakMap<LiveRun, Map<string, Promise<string | undefined>>>()

/** A step that was refused, or an install or a build that failed. */
export type Setback = Pick<CheckResult, "name" | "output"> & { key: string; kind: "refused" | "install" | "build" }

/**
 * Gives a function that installs and rebuilds what a workspace's HEAD has outdated. Build output that cannot be
 * renewed is removed, so that no check passes on the old.
 */
export function refresherOf(task: LiveTask, workspace: Workspace): () => Promise<Setback[]> {
  const upToDate = new Map<string, string>()

  async function take({ command, folder, key }: Step, kind: Setback["kind"]): Promise<Setback | undefined> {
    const name = folder ? `${command} (in ${folder})` : command
    if (upToDate.get(name) === key) return undefined
    upToDate.delete(name)
    const refusal = await refusalOf(task, command)
    if (refusal) return { name, key, kind: "refused", output: `Permission was refused. ${refusal}` }
    const { passed, output } = await runCommand(task, command, join(workspace.directory, folder))
    if (!passed) return { name, key, kind, output }
    upToDate.set(name, key)
    return undefined
  }

  return async () => {
    const setbacks: (Setback | undefined)[] = []
    for (const step of await installSteps(workspace)) setbacks.push(await take(step, "install"))
    for (const step of await rebuildSteps(workspace)) {
      const setback = await take(step, "build")
      if (setback) await Promise.all(step.outputs.map((output) => removeTree(join(workspace.directory, output))))
      setbacks.push(setback)
    }
    // An install may write a lock file, which the user will not get.
    if (setbacks.length > 0) await removeLitter(workspace)
    return setbacks.filter((setback) => setback !== undefined)
  }
}

/** A check may fail for want of what these would have made. */
export function describeSetbacks(setbacks: Setback[]): string[] {
  return setbacks.map(({ name, output }) => `Before it, \`${name}\` failed:\n${output}`)
}

export function setbackNotice({ name, kind }: Setback): string {
  const why = kind === "refused" ? "was not permitted" : "failed"
  return `\`${name}\` ${why} in the workspace, so the work was checked without what it makes.`
}

async function refusalOf(task: LiveTask, command: string): Promise<string | undefined> {
  const { live, stop } = task
  const answers = refusals.get(live) ?? new Map<string, Promise<string | undefined>>()
  const answer = answers.get(command) ?? permitShell(live.caller, [command]).then(() => undefined, messageOf)
  refusals.set(live, answers.set(command, answer))
  stop.signal.throwIfAborted()
  holdUp(task, `needs to run ${command}`)
  await Promise.race([answer, once(stop.signal, "abort")]).finally(() => holdUp(task, undefined))
  stop.signal.throwIfAborted()
  return answer
}
