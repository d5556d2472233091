import { messageOf } from "../base/errors.ts"
import { forgetSession } from "../base/session-state.ts"
import { branchOnly, type Changes, type Ending, type Outcome } from "../run/task.ts"
import { admitWithoutModel } from "./attempt/admission.ts"
import { type Child, makeReady } from "./attempt/child.ts"
import { endWrites } from "./attempt/file-versions.ts"
import { attempt } from "./attempt/loop.ts"
import { sharedSite } from "./attempt/shared-site.ts"
import { failure, type LiveTask, routeRequest } from "./live.ts"

/** Takes one task from the queue to its outcome. It never rejects, and it always cleans up. */
export async function runTask(task: LiveTask): Promise<Outcome> {
  const { live, state } = task
  const attempted = state.task.remote
    ? import("./attempt/remote.ts").then((remote) => remote.attemptRemotely(task))
    : attemptHere(task)
  const ending = await attempted.catch((error) => endingFor(task, error))
  task.seat.release()
  if (state.sessionID) {
    endWrites(state.sessionID)
    forgetSession(state.sessionID)
  }
  const changes = await cleanUp(task).catch((error): Changes => {
    live.app.host.log("error", `Could not clean up after ${state.task.id}: ${messageOf(error)}`)
    return branchOnly(state.workspace?.branch)
  })
  const notices = [...(changes?.notices ?? []), ...task.notices]
  const told = changes && { ...changes, notices: notices.length > 0 ? notices : undefined }
  return { ...ending, report: task.partial ?? state.report, changes: told }
}

/** The ending that the task was stopped with, if that is what the error is about. */
export function endingFor({ stop }: LiveTask, error: unknown): Ending {
  return stop.signal.aborted ? stop.signal.reason : failure("error", messageOf(error))
}

async function attemptHere(task: LiveTask): Promise<Ending> {
  const worker = newWorker(task)
  // Queueing comes first, so that a long queue does not mean as many workspaces.
  await (task.state.answerStands ? admitWithoutModel(task) : makeReady(task, worker))
  if (task.state.task.isolate) return (await import("./attempt/isolated-site.ts")).attemptIsolated(task, worker)
  return attempt(task, worker, sharedSite(task))
}

/** A task that ended before it opened its site may still have a branch from an earlier try. */
async function cleanUp({ site, state, live }: LiveTask): Promise<Changes | undefined> {
  if (site || !state.workspace || live.abandoned) return site?.close()
  return (await import("./task-branch.ts")).closeBranch(state)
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
