import { failure } from "../run/task.ts"
import { describeFailure } from "./attempt/checks.ts"
import { attemptsInWorkspace } from "./attempt/isolated-site.ts"
import { endTask, type LiveTask } from "./live.ts"
import { landCandidate, recogniseLanding } from "./task-landing.ts"

/** A merge can go wrong through no fault of the child's, so that does not use up its iterations. */
const MAX_MERGE_RETRIES = 2

/** Gets candidates, from a workspace here or from the fleet, until one lands. Only this process lands. */
export async function workApart(task: LiveTask): Promise<void> {
  if (await recogniseLanding(task)) return
  task.stop.signal.throwIfAborted()
  await using attempts = task.state.task.remote
    ? await (await import("./attempt/remote.ts")).attemptsOnFleet(task)
    : await attemptsInWorkspace(task)
  for (let retries = 0; ; retries++) {
    const refusal = await landCandidate(task, await attempts.next())
    if (!refusal) return
    const failed = await attempts.sendBack(refusal)
    if (retries === MAX_MERGE_RETRIES) endTask(task, failure("landing", describeFailure(failed)))
  }
}
