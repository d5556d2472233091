import { commitOf, git } from "../git/git.ts"
import type { TaskBranch } from "../run/events.ts"
import { isContender } from "../run/state.ts"
import { type Candidate, failure, type Range } from "../run/task.ts"
import { admitWithoutModel } from "./attempt/admission.ts"
import { describeFailure } from "./attempt/checks.ts"
import { attemptsInWorkspace } from "./attempt/isolated-site.ts"
import type { Attempts } from "./attempt/site.ts"
import { weigh } from "./evidence/weighing.ts"
import { endTask, enterPhase, type LiveTask, record } from "./live.ts"
import { landCandidate, recogniseLanding } from "./task-landing.ts"

/** A merge can go wrong through no fault of the child's, so that does not use up its iterations. */
const MAX_MERGE_RETRIES = 2

/** Gets candidates, from a workspace here or from the fleet, until one lands. Only this process lands. */
export async function workApart(task: LiveTask): Promise<void> {
  const { live, state } = task
  if (await recogniseLanding(task)) return weigh(task, async () => state.landed as Range)
  task.stop.signal.throwIfAborted()
  await using held = new AsyncDisposableStack()
  let opened: Attempts | undefined
  const attempts = async (): Promise<Attempts> => (opened ??= held.use(await openAttempts(task)))

  for (let retries = 0; ; retries++) {
    const candidate = (await winningCandidate(task)) ?? (await (await attempts()).next())
    record(live, { type: "candidate", task: state.task.id, candidate })
    const change = await changeIn(state.workspace as TaskBranch, candidate)
    const outdated = new AbortController()
    // Evidence decides the status and not the landing, so it is gathered meanwhile.
    const weighed = weigh(task, async () => change, outdated.signal)
    if (isContender(live.run, state)) return weighed.then(() => task.stop.signal.throwIfAborted())
    const refusal = await landCandidate(task, candidate)
    if (!refusal) {
      if (!state.evidence) enterPhase(task, "checking")
      return await weighed
    }
    outdated.abort()
    const failed = await (await attempts()).sendBack(refusal)
    if (retries === MAX_MERGE_RETRIES) endTask(task, failure("landing", describeFailure(failed)))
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

/** The candidate may have taken in work that landed after it began, which is not its own. */
async function changeIn({ checkout, target }: TaskBranch, { base, commit }: Candidate): Promise<Range> {
  return { from: await git(checkout, ["merge-base", target, commit]).catch(() => base), to: commit }
}
