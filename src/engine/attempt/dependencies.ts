import { once } from "node:events"
import { join } from "node:path"
import { messageOf } from "../../base/errors.ts"
import { removeTree } from "../../base/folders.ts"
import { permitShell } from "../../base/shell.ts"
import type { CheckResult } from "../../run/events.ts"
import { installSteps } from "../../workspace/dependencies/install.ts"
import { rebuildSteps } from "../../workspace/dependencies/rebuild.ts"
import type { Step } from "../../workspace/dependencies/types.ts"
import { removeLitter } from "../../workspace/saving.ts"
import type { Workspace } from "../../workspace/workspace.ts"
import { holdUp, type LiveRun, type LiveTask } from "../live.ts"
import { runCommand } from "./checks.ts"

/** Why each command was refused, if it was. The user is asked once a run. */
const refusals = new WeakMap<LiveRun, Map<string, Promise<string | undefined>>>()

type Planned = Step & { outputs?: string[] }

/** A step that was refused, or an install or a build that failed. */
export type Setback = Pick<CheckResult, "name" | "output"> & { key: string; kind: "refused" | "install" | "build" }

/**
 * Gives a function that installs and rebuilds what a workspace's HEAD has outdated. Build output that cannot be
 * renewed is removed, so that no check passes on the old.
 */
export function refresherOf(task: LiveTask, workspace: Workspace): () => Promise<Setback[]> {
  const upToDate = new Map<string, string>()
  const taken = { install: new Map<string, Planned>(), build: new Map<string, Planned>() }

  async function take(
    { command, folder, key, outputs = [] }: Planned,
    kind: "install" | "build",
  ): Promise<Setback | undefined> {
    const name = nameOf({ command, folder })
    upToDate.delete(name)
    const refusal = await refusalOf(task, command)
    const result = refusal ? undefined : await runCommand(task, command, join(workspace.directory, folder))
    if (result?.passed) return void upToDate.set(name, key)
    await Promise.all(outputs.map((output) => removeTree(join(workspace.directory, output))))
    return {
      name,
      key,
      kind: result ? kind : "refused",
      output: result?.output ?? `Permission was refused. ${refusal}`,
    }
  }

  /** A step that is no longer planned was taken for a change that the child has undone, so it is due once more. */
  function due(planned: Planned[], earlier: Map<string, Planned>): Planned[] {
    const undone = [...earlier].filter(([name]) => !planned.some((step) => nameOf(step) === name))
    for (const step of planned) earlier.set(nameOf(step), step)
    const steps = [...undone.map(([, step]) => ({ ...step, key: "undone" })), ...planned]
    return steps.filter((step) => upToDate.get(nameOf(step)) !== step.key)
  }

  return async () => {
    const results: (Setback | undefined)[] = []
    for (const step of due(await installSteps(workspace), taken.install)) results.push(await take(step, "install"))
    for (const step of due(await rebuildSteps(workspace), taken.build)) results.push(await take(step, "build"))
    // An install may write a lock file, which the user will not get.
    if (results.length > 0) await removeLitter(workspace)
    return results.filter((setback) => setback !== undefined)
  }
}

function nameOf({ command, folder }: Omit<Step, "key">): string {
  return folder ? `${command} (in ${folder})` : command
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
