import { messageOf } from "../base/errors.ts"
import { forgetSession } from "../base/session-state.ts"
import type { Changes, Ending, Outcome } from "../journal/task.ts"
import { admitWithoutModel } from "./admission.ts"
import { attempt } from "./attempt.ts"
import { type Child, makeReady } from "./child.ts"
import { endWrites } from "./file-versions.ts"
import { failure, type LiveTask, routeRequest } from "./live.ts"
import { sharedSite } from "./shared-site.ts"
import type { Site } from "./site.ts"

/** Takes one task from the queue to its outcome. It never rejects, and it always cleans up. */
export async function runTask(task: LiveTask): Promise<Outcome> {
  const { live, state } = task
  const worker = newWorker(task)
  let site: Site | undefined
  let ending: Ending
  try {
    // Queueing comes first, so that a long queue does not mean as many worktrees.
    await (state.answerStands ? admitWithoutModel(task) : makeReady(task, worker))
    site = state.task.isolate ? await (await import("./isolated-site.ts")).isolatedSite(task) : sharedSite(task)
    worker.directory = site.directory
    ending = await attempt(task, worker, site)
  } catch (error) {
    ending = task.stop.signal.aborted ? task.stop.signal.reason : failure("error", messageOf(error))
  }

  task.seat.release()
  if (worker.sessionID) {
    endWrites(worker.sessionID)
    forgetSession(worker.sessionID)
  }
  const changes = await site?.close().catch((error): Changes => {
    live.app.host.log("error", `Could not clean up after ${state.task.id}: ${messageOf(error)}`)
    return { files: [], alteredTests: [], keptBranch: state.workspace?.branch }
  })
  return { ...ending, report: task.partial ?? state.report, changes }
}

function newWorker(task: LiveTask): Child {
  const { id, agent, description } = task.state.task
  return {
    agent,
    title: `${description ?? id} (@${agent})`,
    directory: task.live.run.directory,
    request: routeRequest(task),
  }
}
