import { messageOf } from "../../base/errors.ts"
import { commandsOf, type Evidence, type Range } from "../../run/task.ts"
import { gatherEvidence } from "../../verify/evidence.ts"
import { type Actor, type LiveTask, record } from "../live.ts"
import { treesFor } from "../trees.ts"
import { barToEvidence } from "./starting-tree.ts"
import { tryTree } from "./trials.ts"

/** Two trees or commits. In a shared checkout, `isOwn` tells the task's files from those of others. */
export type Change = Range & { isOwn?(path: string): boolean }

/**
 * Records what the task's check says about a change on which it has passed. The work stands whatever happens here, so
 * this never rejects. It records nothing once `outdated` aborts.
 */
export async function weigh(task: LiveTask, changeOf: () => Promise<Change>, outdated?: AbortSignal): Promise<void> {
  const { live, state } = task
  // The coordinator weighs what a fleet worker made.
  if (commandsOf(state.task).length === 0 || state.evidence || live.run.kind === "fleet") return
  const stop = new AbortController()
  const signal = AbortSignal.any([task.stop.signal, ...(outdated ? [outdated] : [])])
  if (signal.aborted) stop.abort()
  signal.addEventListener("abort", () => stop.abort())
  const evidence = await evidenceFor(task, { live, stop }, changeOf).catch((error) =>
    untried(signal.aborted ? "the task was stopped while it was gathered" : messageOf(error)),
  )
  stop.abort()
  if (!outdated?.aborted && !state.outcome) record(live, { type: "evidence", task: state.task.id, evidence })
}

async function evidenceFor(task: LiveTask, actor: Actor, changeOf: () => Promise<Change>): Promise<Evidence> {
  const bar = barToEvidence(task)
  if (bar) return untried(bar)
  const commands = commandsOf(task.state.task)
  const [trees, { from, to, isOwn }] = await Promise.all([treesFor(task.live), changeOf()])
  const differences = (await trees.differences(from, to)).filter(({ path }) => isOwn?.(path) ?? true)
  const tryOn = async (tree: string, explains?: (output: string) => boolean): ReturnType<typeof tryTree> => {
    const trial = await tryTree(actor, tree, commands, { explains })
    if (!commands.includes(trial.name)) throw new Error("worktree.setup failed")
    return { ...trial, output: trial.output.replaceAll(trial.directory, ".") }
  }
  // A check that fails in any copy would seem to fail for want of the change. Isolated work meets a copy as it lands.
  const [control, evidence] = await Promise.all([
    isOwn && differences.length > 0 ? tryOn(to) : undefined,
    gatherEvidence(trees, { tree: to, differences, commands }, tryOn),
  ])
  if (control?.passed !== false) return evidence
  return untried(
    "the check fails in a copy of the checkout. If it needs an ignored file, list that in .worktreeinclude",
  )
}

function untried(why: string): Evidence {
  return { kind: "none", why, untried: true }
}
