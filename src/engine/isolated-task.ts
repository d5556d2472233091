import { untilAborted } from "../base/waiting.ts"
import type { CheckResult, Holder } from "../run/events.ts"
import { isContender } from "../run/state.ts"
import { type Candidate, type Changes, failure } from "../run/task.ts"
import { recordEvidence } from "./evidence/task-evidence.ts"
import { mergeIntoLine } from "./landing/line.ts"
import { endTask, enterPhase, type LiveTask, record } from "./live.ts"
import { admitWithoutModel } from "./task/admission.ts"
import { describeFailure } from "./task/checks.ts"
import { candidateFromWorkspace } from "./task/isolated-site.ts"
import { needsChild } from "./task/loop.ts"
import { closeWork, openWork } from "./task-work.ts"
import { waiterFor } from "./waits.ts"

/**
 * A merge can go wrong through no fault of the child's, so that does not use up its iterations. Each conflict means
 * that other work was merged, so only a run of very many writers of one file reaches that limit.
 */
const MAX_REFUSALS = { hooks: 2, conflicts: 25 }

/** An isolated task's life: it gets work that passes its checks, here or from the fleet, until some merges into the line. */
export async function workIsolated(task: LiveTask): Promise<void> {
  const { live, state, stop } = task
  // An earlier process got this far.
  if (state.landed || state.merged) return recordEvidence(task, state.landed ?? state.merged)
  stop.signal.throwIfAborted()
  using mending = new DisposableStack()
  const refusals = { hooks: 0, conflicts: 0 }

  for (let candidate = await standingCandidate(task); ; candidate = undefined) {
    const { base, commit } = candidate ?? (await newCandidate(task))
    record(live, { type: "candidate", task: state.task.id, candidate: { base, commit } })
    const mayMerge = !isContender(live.run, state) && live.run.kind !== "fleet"
    if (mayMerge) enterPhase(task, "landing")
    await recordEvidence(task, { from: base, to: commit })
    stop.signal.throwIfAborted()
    const refusal = mayMerge ? await mergeIntoLine(task, { base, commit }) : undefined
    if (!refusal) return

    if ("conflicts" in refusal) {
      if (refusals.conflicts === 0) await waitToMend(task, refusal.conflicts, mending)
      stop.signal.throwIfAborted()
      if (++refusals.conflicts > MAX_REFUSALS.conflicts)
        endTask(task, failure("landing", "others kept changing its files"))
    } else refuse(refusal)
  }

  function refuse(result: CheckResult): void {
    record(live, { type: "checked", task: state.task.id, result })
    if (++refusals.hooks > MAX_REFUSALS.hooks) endTask(task, failure("landing", describeFailure(result)))
  }
}

export async function isolatedChanges({ live, state }: LiveTask): Promise<Changes> {
  return closeWork(await live.store(), live.run, state)
}

async function newCandidate(task: LiveTask): Promise<Candidate> {
  return task.state.task.remote
    ? (await import("./task/remote.ts")).candidateFromFleet(task)
    : candidateFromWorkspace(task)
}

/** Work that has passed needs no workspace: an attempt that won, or a task that was stopped or taken off the line. */
async function standingCandidate(task: LiveTask): Promise<Candidate | undefined> {
  const { candidate, job } = task.state
  if (!candidate || job || needsChild(task.state)) return undefined
  await admitWithoutModel(task)
  const work = await openWork(task)
  return work.commit === candidate.commit && !needsChild(task.state) ? work : undefined
}

/**
 * Waits until the tasks that met a conflict in one of these files earlier have merged or ended. Were they all to mend
 * at once, each merge would undo the mending of the rest.
 */
async function waitToMend(task: LiveTask, files: string[], held: DisposableStack): Promise<void> {
  const { menders } = task.live
  const { holder, waited } = waiterFor(task, "merge")
  const ahead = [...menders].filter((mender) => mender.files.some((file) => files.includes(file)))
  const { promise: done, resolve } = Promise.withResolvers<Holder>()
  const own = { files, done }
  menders.add(own)
  held.defer(() => {
    menders.delete(own)
    resolve(holder)
  })
  const inOrderOfEnding: Holder[] = []
  const ended = ahead.map(async (mender) => inOrderOfEnding.push(await mender.done))
  await untilAborted(Promise.all(ended), task.stop.signal)
  waited(inOrderOfEnding.at(-1))
}
