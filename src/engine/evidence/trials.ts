// Runs checks on clean copies of trees. A run does so once for a tree and its commands, whoever asks.
import { untilAborted } from "../../base/waiting.ts"
import { commitOf } from "../../git/git.ts"
import { pathsOf } from "../../git/trees.ts"
import type { CheckResult } from "../../run/events.ts"
import type { CommandResult } from "../../verify/command.ts"
import type { Trial, TrialResult } from "../../verify/judge.ts"
import { recall, remember } from "../../verify/memory.ts"
import { rebuildSteps } from "../../workspace/dependencies/rebuild.ts"
import { lately } from "../../workspace/findings.ts"
import { leaseWorkspace } from "../../workspace/leasing.ts"
import { removeLitter } from "../../workspace/saving.ts"
import type { Workspace } from "../../workspace/workspace.ts"
import { type Rerun, runCheck, withHints } from "../commands.ts"
import type { Actor } from "../live.ts"
import {
  describeRefreshFailures,
  type RefreshFailure,
  refresherOf,
  refreshNotice,
  refusalOf,
} from "../task/dependencies.ts"
import { readyForCommands, sameFolderIn } from "../task/task-workspace.ts"

/** A run's results by tree and commands, and how many it has had to get. */
export type Trials = { results: Map<string, Promise<Result>>; count: number; hasBegunGate?: boolean }

/** `notices` are for the user who gets that tree. */
type Result = TrialResult & { notices: string[] }

type Copy = AsyncDisposable & {
  tree: string
  directory: string
  workspace: Workspace | { failed: CheckResult }
  refreshFailures: RefreshFailure[]
  notices: string[]
}

export type TrialRunner = AsyncDisposable & { trial(...args: Parameters<Trial>): Promise<Result> }

/** It holds one workspace, from the first trial that nobody has run yet. Ask it for one at a time. */
export function trialRunnerFor(actor: Actor, preferred?: string): TrialRunner {
  const { live, stop } = actor
  const { run, trials } = live
  let copy: Copy | undefined

  async function execute(tree: string, commands: string[], rerun: Rerun): Promise<Result> {
    // A failure is confirmed on a fresh copy, so that nothing which the first run left can turn it.
    if (copy?.tree === tree && !rerun.alone && !("failed" in copy.workspace)) await removeLitter(copy.workspace)
    else {
      const earlier = copy
      copy = undefined
      await earlier?.[Symbol.asyncDispose]()
      copy = await copyOf(actor, tree, earlier?.directory ?? preferred)
    }
    const { directory, workspace, refreshFailures, notices } = copy
    trials.count += 1
    if ("failed" in workspace) {
      const output = `worktree.setup failed:\n${workspace.failed.output}`
      return { name: commands[0] ?? "", passed: false, output, isUnready: true, notices }
    }
    const results: CommandResult[] = []
    for (const command of commands) {
      results.push(await runCheck(actor, command, sameFolderIn(directory, run), rerun))
      if (!results.at(-1)?.passed) break
    }
    stop.signal.throwIfAborted()
    const result = withHints(asOne(results), describeRefreshFailures(refreshFailures))
    return { ...result, output: result.output.replaceAll(directory, "."), notices }
  }

  async function trial(...[name, commands, how, skip]: Parameters<Trial>): Promise<Result> {
    const store = await live.store()
    const tree = await store.treeOf(name)
    const spellings = commands.map(usualSpelling)
    const subject = JSON.stringify([store.checkout, run.folder, run.setup || "", tree, spellings, skip])
    const alone = how === "alone" || how === "again"
    const key = alone ? `${how} ${subject}` : subject
    const gate = [run.check ?? [], run.gateCommands ?? []].flat().map(usualSpelling)
    const isGate = !skip && spellings.length === 1 && gate.includes(spellings[0] as string)

    async function begin(): Promise<Result> {
      const earlier = isGate && how === "start" && (await recall(subject))
      if (earlier) return { ...earlier, notices: [] }
      // Other checks cannot have made it pass.
      const other = alone ? trials.results.get(subject) : undefined
      const beside = other && (await untilAborted(other, stop.signal).catch(() => undefined))
      if (beside?.passed && !beside.isRemembered) return beside
      const result = await execute(tree, commands, { alone, skip })
      if (isGate) await remember(subject, result)
      return result
    }
    const asAsked = (result: Result): Result => ({
      ...result,
      name: commands[spellings.indexOf(usualSpelling(result.name))] ?? result.name,
    })

    for (let known = trials.results.get(key); known; known = trials.results.get(key)) {
      // Whoever began it may have been stopped.
      const result = await untilAborted(known, stop.signal).catch(() => stop.signal.throwIfAborted())
      if (result) return asAsked(result)
    }
    const begun = begin().catch((error) => {
      trials.results.delete(key)
      throw error
    })
    trials.results.set(key, begun)
    return asAsked(await begun)
  }

  return { trial, [Symbol.asyncDispose]: async () => copy?.[Symbol.asyncDispose]() }
}

/** A task's `npm test` is the gate's `npm run test`, and one run serves both. */
function usualSpelling(command: string): string {
  return command.replace(/^(npm|pnpm|yarn) run test$/, "$1 test")
}

/** The last command's result, with the tests of all. */
export function asOne(results: CommandResult[]): CommandResult {
  const last = results.at(-1) as CommandResult
  const all = <T>(lists: (T[] | undefined)[]): T[] | undefined =>
    lists.some(Boolean) ? lists.flatMap((list) => list ?? []) : undefined
  return {
    ...last,
    flaky: results.find(({ flaky }) => flaky)?.flaky,
    hidesFailures: results.find(({ hidesFailures }) => hidesFailures)?.hidesFailures,
    tests: all(results.map(({ tests }) => tests)),
    loaded: all(results.map(({ loaded }) => loaded)),
  }
}

async function copyOf(actor: Actor, tree: string, preferred: string | undefined): Promise<Copy> {
  const { run, app } = actor.live
  actor.stop.signal.throwIfAborted()
  const refusal = run.setup && !run.landing && (await refusalOf(actor, run.setup))
  if (refusal) throw new Error(`worktree.setup was not permitted. ${refusal}`)
  const store = await actor.live.store()
  const parent = await lately(actor.live.findings, "head", () => commitOf(store.checkout, "HEAD"))
  const commit = await store.asCommit(tree, parent)
  const visible = pathsOf(await store.differences(parent ?? commit, commit))

  await using held = new AsyncDisposableStack()
  const lease = held.use(await leaseWorkspace(app.project, preferred))
  const workspace = await readyForCommands(actor, lease, { commit }, visible)
  const refreshFailures = "failed" in workspace ? [] : await refresherOf(actor, workspace)()
  const rebuilds = "failed" in workspace || run.landing?.land === "branch" ? [] : await rebuildSteps(workspace)
  const notices = rebuilds
    .map(
      ({ command, folder }) =>
        `Ignored build output does not land. In the checkout, run: ${command}${folder && ` (in ${folder})`}`,
    )
    .concat(refreshFailures.map(refreshNotice))
  const kept = held.move()
  return {
    tree,
    directory: lease.directory,
    workspace,
    refreshFailures,
    notices,
    [Symbol.asyncDispose]: () => kept.disposeAsync(),
  }
}
