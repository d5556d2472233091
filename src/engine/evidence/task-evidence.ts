import { messageOf } from "../../base/errors.ts"
import { commandsOf, type Evidence, type Range } from "../../run/task.ts"
import { gatherEvidence } from "../../verify/evidence.ts"
import { type LiveTask, record } from "../live.ts"
import { barToEvidence } from "./starting-tree.ts"
import { asOne, trialRunnerFor } from "./trials.ts"

/** Records what the task's check shows about the work on which it has passed. Rejects only when the task is stopped. */
export async function recordEvidence(task: LiveTask, work: Range | undefined): Promise<void> {
  const { live, state, stop } = task
  const hasGate = live.run.gateCommands?.length || live.run.check
  const isChecked = commandsOf(state.task).length > 0 || (hasGate && work?.from !== work?.to)
  // The coordinator judges what a fleet worker made.
  if (!isChecked || state.evidence || live.run.kind === "fleet") return
  const evidence = await evidenceFor(task, work).catch((error) => untried(messageOf(error)))
  stop.signal.throwIfAborted()
  record(live, { type: "evidence", task: state.task.id, evidence })
}

async function evidenceFor(task: LiveTask, work: Range | undefined): Promise<Evidence> {
  const { live, state, results } = task
  const bar = barToEvidence(task)
  if (bar) return untried(bar)
  if (!work) return { kind: "none", why: "nothing changed" }
  const store = await live.store()
  const commands = commandsOf(state.task)
  const differences = await store.differences(work.from, work.to)
  await using runner = trialRunnerFor(task, state.workspace?.directory)
  const own = commands.flatMap((command) => results.get(command) ?? [])
  // It passed on the fleet, or in a process that has ended.
  const isUnseen = own.length < commands.length && differences.length > 0
  const passed = isUnseen ? await runner.trial(work.to, commands) : own.length > 0 ? asOne(own) : undefined
  if (passed && !passed.passed) return failsInCopy()
  return await gatherEvidence(store, { tree: work.to, differences, commands, passed }, runner.trial)
}

export function failsInCopy(): Evidence {
  return untried(
    "the check fails in a copy of the checkout. If it needs an ignored file, list that in .worktreeinclude",
  )
}

function untried(why: string): Evidence {
  return { kind: "none", why, untried: true }
}
