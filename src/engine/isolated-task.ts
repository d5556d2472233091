import pLimit from "p-limit"
import { commitOf } from "../git/git.ts"
import { isContender } from "../run/state.ts"
import { type Candidate, failure, type Range } from "../run/task.ts"
import { admitWithoutModel } from "./attempt/admission.ts"
import { describeFailure } from "./attempt/checks.ts"
import { attemptsInWorkspace } from "./attempt/isolated-site.ts"
import type { Attempts } from "./attempt/site.ts"
import { lendWorkspace } from "./evidence/trials.ts"
import { weigh } from "./evidence/weighing.ts"
import { takeMendingTurn } from "./landing/mending-turns.ts"
import { landCandidate, recogniseLanding } from "./landing/task-landing.ts"
import { endTask, enterPhase, type LiveTask, record } from "./live.ts"

/**
 * A merge can go wrong through no fault of the child's, so that does not use up its iterations. Each conflict means
 * that other work has landed, so only someone who never stops reaches that limit.
 */
const MAX_REFUSALS = { rejected: 2, conflict: 25 }

/** All tasks of a resumed run ask git at once, before any has a slot. */
const lookingBack = pLimit(16)

/** Gets candidates, from a workspace here or from the fleet, until one lands. Only this process lands. */
export async function workApart(task: LiveTask): Promise<void> {
  const { live, state } = task
  if (await lookingBack(() => recogniseLanding(task))) return weigh(task, async () => state.landed as Range)
  task.stop.signal.throwIfAborted()
  await using held = new AsyncDisposableStack()
  let opened: Attempts | undefined
  const attempts = async (): Promise<Attempts> => (opened ??= held.use(await openAttempts(task)))

  const refusals = { conflict: 0, rejected: 0 }
  for (;;) {
    const candidate = (await winningCandidate(task)) ?? (await (await attempts()).next())
    record(live, { type: "candidate", task: state.task.id, candidate })
    const outdated = new AbortController()
    // Evidence decides the status and not the landing, so it is gathered meanwhile.
    const weighed = weigh(task, async () => ({ from: candidate.base, to: candidate.commit }), outdated.signal)
    if (isContender(live.run, state)) {
      await held.disposeAsync()
      await weighed
      return task.stop.signal.throwIfAborted()
    }
    const refusal = await landCandidate(task, candidate)
    if (!refusal) {
      await held.disposeAsync()
      using _lent = lendWorkspace(live)
      if (!state.evidence) enterPhase(task, "checking")
      return await weighed
    }
    outdated.abort()
    if (refusal.result === "conflict" && refusals.conflict === 0) held.use(await takeMendingTurn(task, refusal.files))
    task.stop.signal.throwIfAborted()
    const failed = await (await attempts()).sendBack(refusal)
    if (++refusals[refusal.result] <= MAX_REFUSALS[refusal.result]) continue
    endTask(task, failure("landing", failed ? describeFailure(failed) : "others kept changing its files"))
  }
}

async function openAttempts(task: LiveTask): Promise<Attempts> {
  return task.state.task.remote
    ? (await import("./attempt/remote.ts")).attemptsOnFleet(task)
    : attemptsInWorkspace(task)
}

/** An attempt that has won starts again only to land what it had. */
async function winningCandidate(task: LiveTask): Promise<Candidate | undefined> {
  const { candidate, workspace, answerStands, task: spec } = task.state
  if (!spec.attemptOf || !answerStands || !workspace || !candidate) return undefined
  if ((await commitOf(workspace.checkout, `refs/heads/${workspace.branch}`)) !== candidate.commit) return undefined
  await admitWithoutModel(task)
  return candidate
}
