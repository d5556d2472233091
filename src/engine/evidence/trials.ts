// Runs checks on trees, each in a clean workspace. A run does so once for a tree and its commands, whoever asks.
import { once } from "node:events"
import pLimit, { type LimitFunction } from "p-limit"
import { commitOf } from "../../git/git.ts"
import type { CheckResult } from "../../run/events.ts"
import { mayBeFlaky } from "../../verify/command.ts"
import { rebuildSteps } from "../../workspace/dependencies/rebuild.ts"
import { leaseWorkspace } from "../../workspace/leasing.ts"
import { describeSetbacks, refresherOf, refusalOf, setbackNotice } from "../attempt/dependencies.ts"
import { lackNotices, readyForCommands, sameFolderIn } from "../attempt/task-workspace.ts"
import { runCommand, withHints } from "../commands.ts"
import type { Actor, LiveRun } from "../live.ts"
import { treesFor } from "../trees.ts"

/** Each takes a workspace. Landings have a lane of their own, since all other work waits for them. */
const AT_ONCE = { evidence: 3, landing: 2 }

/** The last of the commands that ran. `directory` is where, and `lacks` what that workspace did not have. */
export type Trial = CheckResult & { earlier: CheckResult[]; directory: string; lacks: string[]; notices: string[] }

type Options = {
  /** Whether a failure's output shows a cause that is no flake. */
  explains?(output: string): boolean
  forLanding?: boolean
  preparing?(isPreparing: boolean): void
  running?(isRunning: boolean): void
}

type Shared = {
  result: Promise<Trial>
  stop: AbortController
  waiting: Set<Options>
  isPreparing: boolean
  ended: boolean
}

type Trials = { byKey: Map<string, Shared>; underWay: Set<Shared>; lanes: Record<keyof typeof AT_ONCE, LimitFunction> }

const trialsByRun = new WeakMap<LiveRun, Trials>()

/** A failure is confirmed on a fresh copy, so that nothing which the first run left can turn it. */
export async function tryTree(actor: Actor, tree: string, commands: string[], options: Options = {}): Promise<Trial> {
  const first = await tryOnce(actor, tree, commands, options)
  if (!mayBeFlaky(first) || options.explains?.(first.output) || !actor.live.app.config().verify.evidence) return first
  const second = await tryOnce(actor, tree, commands, options, 2)
  return second.passed ? { ...second, flaky: true } : first
}

/** `tree` may be a commit. The trial is stopped when all who wait for it are. */
export async function tryOnce(
  actor: Actor,
  tree: string,
  commands: string[],
  options: Options,
  round = 1,
): Promise<Trial> {
  const { live, stop } = actor
  const key = JSON.stringify([await (await treesFor(live)).treeOf(tree), commands, round])
  stop.signal.throwIfAborted()
  const trials = trialsOf(live)
  const trial = trials.byKey.get(key) ?? begin()
  const waiter = { ...options }
  const leaving = new AbortController()
  trial.waiting.add(waiter)
  waiter.preparing?.(trial.isPreparing)
  try {
    const stopped = once(stop.signal, "abort", { signal: leaving.signal }).then(() =>
      Promise.reject(stop.signal.reason),
    )
    return await Promise.race([trial.result, stopped])
  } finally {
    leaving.abort()
    trial.waiting.delete(waiter)
    if (trial.waiting.size === 0 && !trial.ended) {
      trials.byKey.delete(key)
      trial.stop.abort()
    }
  }

  function begin(): Shared {
    const own = { live, stop: new AbortController() }
    const preparing = (isPreparing: boolean): void => {
      begun.isPreparing = isPreparing
      for (const each of begun.waiting) each.preparing?.(isPreparing)
    }
    const run = (): Promise<Trial> => runTrial(own, tree, commands, { ...options, preparing })
    const result = trials.lanes[options.forLanding ? "landing" : "evidence"](run)
      .then((found) => {
        begun.ended = true
        return found
      })
      .finally(() => trials.underWay.delete(begun))
    const begun: Shared = { result, stop: own.stop, waiting: new Set(), isPreparing: false, ended: false }
    trials.byKey.set(key, begun)
    trials.underWay.add(begun)
    return begun
  }
}

function trialsOf(live: LiveRun): Trials {
  const trials: Trials = trialsByRun.get(live) ?? {
    byKey: new Map(),
    underWay: new Set(),
    lanes: { evidence: pLimit(AT_ONCE.evidence), landing: pLimit(AT_ONCE.landing) },
  }
  trialsByRun.set(live, trials)
  return trials
}

/** A task that has given its workspace back and only waits for evidence makes room for one more trial. */
export function lendWorkspace(live: LiveRun): Disposable {
  const { evidence } = trialsOf(live).lanes
  evidence.concurrency += 1
  return { [Symbol.dispose]: () => void Object.assign(evidence, { concurrency: evidence.concurrency - 1 }) }
}

/** Resolves when the run's trials have given their workspaces back. */
export async function endTrials(live: LiveRun): Promise<void> {
  const underWay = [...(trialsByRun.get(live)?.underWay ?? [])]
  for (const { stop } of underWay) stop.abort()
  await Promise.allSettled(underWay.map(({ result }) => result))
}

async function runTrial(actor: Actor, tree: string, commands: string[], options: Options): Promise<Trial> {
  const { run, app } = actor.live
  actor.stop.signal.throwIfAborted()
  const refusal = run.setup && !run.landing && (await refusalOf(actor, run.setup))
  if (refusal) throw new Error(`worktree.setup was not permitted. ${refusal}`)
  options.preparing?.(true)
  const trees = await treesFor(actor.live)
  const { checkout, store } = trees
  const parent = await commitOf(checkout, "HEAD")
  const commit = await trees.asCommit(tree, parent)
  const visible = (await trees.differences(run.start ?? parent ?? commit, commit)).map(({ path }) => path)

  await using lease = await leaseWorkspace(app.project)
  const { directory } = lease
  const workspace = await readyForCommands(actor, lease, { checkout, head: { commit, store }, visible })
  if ("failed" in workspace) return { ...workspace.failed, earlier: [], directory, lacks: [], notices: [] }
  const setbacks = await refresherOf(actor, workspace)()
  options.preparing?.(false)

  const results: CheckResult[] = []
  options.running?.(true)
  for (const command of commands) {
    results.push(withHints(await runCommand(actor, command, sameFolderIn(directory, run)), describeSetbacks(setbacks)))
    if (!results.at(-1)?.passed) break
  }
  options.running?.(false)
  const rebuilds = (options.forLanding && run.landing?.land !== "branch" ? await rebuildSteps(workspace) : []).map(
    ({ command, folder }) =>
      `Ignored build output does not land. In the checkout, run: ${command}${folder && ` (in ${folder})`}`,
  )
  const notices = [...rebuilds, ...setbacks.map(setbackNotice)]
  return {
    ...(results.pop() as CheckResult),
    earlier: results,
    directory,
    lacks: lackNotices(actor, workspace),
    notices,
  }
}
