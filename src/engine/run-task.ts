import { messageOf } from "../base/errors.ts"
import { forgetSession } from "../base/session-state.ts"
import { isContender, type TaskState } from "../run/state.ts"
import {
  branchOnly,
  type Changes,
  commandsOf,
  type Ending,
  type Evidence,
  evidenceOf,
  failure,
  isProof,
  type Outcome,
  succeeded,
} from "../run/task.ts"
import { jsonOf } from "../verify/answers.ts"
import { endWrites } from "./attempt/file-versions.ts"
import { admitWorker, attemptsAt } from "./attempt/loop.ts"
import { type SharedSite, sharedSite } from "./attempt/shared-site.ts"
import type { Site } from "./attempt/site.ts"
import { tryStartingTree } from "./evidence/starting-tree.ts"
import { isAbandoned, type LiveTask } from "./live.ts"

/** Imported once, since tasks that each wait for an import of their own reach the queue in reverse. */
let isolation: Promise<typeof import("./isolated-task.ts")> | undefined

/** Takes one task from the queue to its outcome. It never rejects, and it always cleans up. */
export async function runTask(task: LiveTask): Promise<Outcome> {
  const { live, state } = task
  const shared = state.task.isolate ? undefined : sharedSite(task)
  const worked = shared ? workInPlace(task, shared) : workIsolated(task)
  const ending = await worked.then(() => success(state)).catch((error) => endingFor(task, error))
  task.seat.release()
  if (state.sessionID) {
    endWrites(state.sessionID)
    forgetSession(state.sessionID)
  }
  const changes = await (shared ? changesInPlace(task, shared) : changesApart(task, ending)).catch((error): Changes => {
    live.app.host.log("error", `Could not clean up after ${state.task.id}: ${messageOf(error)}`)
    return branchOnly(state.workspace?.branch)
  })
  return outcomeOf(state, ending, changes)
}

/** The ending that the task was stopped with, if that is what the error is about. */
export function endingFor({ stop }: LiveTask, error: unknown): Ending {
  return stop.signal.aborted ? stop.signal.reason : failure("error", messageOf(error))
}

export function success(state: TaskState): Ending {
  const { task, report } = state
  // A landing that only git remembers has lost its answer.
  const result = report && task.checks.some((check) => check.kind === "schema") ? jsonOf(report) : undefined
  const evidence = commandsOf(task).length > 0 ? standingEvidence(state) : undefined
  return { status: isProof(evidence) ? "verified" : "done", result, evidence }
}

/** Mending another task's check says nothing new about the task's own work, unless the mending bent a test. */
function standingEvidence({ evidence, earlier }: TaskState): Evidence | undefined {
  if (earlier && evidence?.kind !== "own-tests") return evidenceOf(earlier)
  return evidence ?? { kind: "none", why: "the run was interrupted", untried: true }
}

/** A task that was sent back has changed what it changed in both tries. */
function withEarlier(changes: Changes | undefined, earlier: Changes | undefined): Changes | undefined {
  if (!changes || !earlier) return changes ?? earlier
  const both = (key: "files" | "alteredTests" | "notices"): string[] => [
    ...new Set([...(earlier[key] ?? []), ...(changes[key] ?? [])]),
  ]
  const diff = [earlier.diff, changes.diff].filter(Boolean).join("\n")
  const landed = changes.landed ?? earlier.landed
  return {
    ...changes,
    files: both("files"),
    alteredTests: both("alteredTests"),
    notices: both("notices"),
    diff,
    landed,
    edits: changes.edits && [...(earlier.edits ?? []), ...changes.edits],
  }
}

export function outcomeOf(state: TaskState, ending: Ending, latest: Changes | undefined): Outcome {
  const changes = withEarlier(latest, state.earlier?.changes)
  const notices = [...new Set([...(changes?.notices ?? []), ...state.notices])]
  const told = changes && { ...changes, notices: notices.length > 0 ? notices : undefined }
  return { ...ending, report: state.partial ?? state.report, changes: told }
}

async function workIsolated(task: LiveTask): Promise<void> {
  isolation ??= import("./isolated-task.ts")
  await (await isolation).workApart(task)
}

async function workInPlace(task: LiveTask, site: SharedSite): Promise<void> {
  const worker = await admitWorker(task)
  await tryStartingTree(task, site.start)
  await attemptsAt(task, site, worker)()
  if (commandsOf(task.state.task).length > 0) await (await import("./evidence/weighing.ts")).weigh(task, site.change)
}

async function changesInPlace({ state }: LiveTask, site: Site): Promise<Changes | undefined> {
  return state.startedAt ? site.changes() : undefined
}

async function changesApart({ live, state }: LiveTask, ending: Ending): Promise<Changes | undefined> {
  if (isAbandoned(live)) return state.workspace && branchOnly(state.workspace.branch)
  return (await import("./task-branch.ts")).closeBranch(
    live.run,
    state,
    succeeded(ending) && !isContender(live.run, state),
  )
}
