import { messageOf } from "../base/errors.ts"
import { forgetSession } from "../base/session-state.ts"
import type { CheckResult } from "../run/events.ts"
import type { TaskState } from "../run/state.ts"
import { type Changes, commandsOf, type Ending, failure, isProof, type Outcome } from "../run/task.ts"
import { jsonOf } from "../verify/answers.ts"
import { endTask, isAbandoned, type LiveTask, record } from "./live.ts"
import { describeFailure } from "./task/checks.ts"
import { endWrites } from "./task/file-versions.ts"
import { admitWorker, workUntilPassed } from "./task/loop.ts"
import { type Life, readingSite } from "./task/site.ts"

/** The modules that writers need. The import is shared, since tasks that each waited for their own would queue in reverse. */
let writing: Promise<[typeof import("./isolated-task.ts"), typeof import("./task/checkout-site.ts")]> | undefined

/** Takes one task from the queue to its outcome, and always cleans up. */
export async function runTask(task: LiveTask): Promise<Outcome> {
  const { live, state } = task
  const life = await lifeOf(task)
  const ending = await life
    .work()
    .then(() => success(state))
    .catch((error) => endingFor(task, error))
  task.seat.release()
  if (!state.task.isolate) live.findings.clear()
  if (state.sessionID) {
    endWrites(state.sessionID)
    forgetSession(state.sessionID)
  }
  const changes = await life.changes().catch((error): Changes => {
    live.app.host.log("error", `Could not clean up after ${state.task.id}: ${messageOf(error)}`)
    const notices = [`What it changed could not be read: ${messageOf(error)}`]
    return { files: state.written ?? [], alteredTests: [], ...state.changes, notices }
  })
  life[Symbol.dispose]?.()
  return outcomeOf(state, ending, changes)
}

async function lifeOf(task: LiveTask): Promise<Life> {
  const { live, state } = task
  // A chat's own edits have no child. The task starts only when it is sent back, and fails so that the chat tells its agent.
  if (live.run.kind === "turn" && !state.task.isReview) {
    const work = async (): Promise<void> =>
      endTask(task, failure("check", describeFailure(state.checks.at(-1) as CheckResult)))
    return { work, changes: async () => state.changes }
  }
  if (state.task.isReview) {
    const { reviewRun } = await import("./review/reviewer.ts")
    return { work: () => reviewRun(task), changes: async () => undefined }
  }
  if (!state.task.isolate && state.task.canEdit === false)
    return { work: () => read(task), changes: async () => undefined }
  writing ??= Promise.all([import("./isolated-task.ts"), import("./task/checkout-site.ts")])
  const [{ workIsolated, isolatedChanges }, { inPlace }] = await writing
  if (!state.task.isolate) return inPlace(task)
  return {
    work: () => workIsolated(task),
    changes: async () => (isAbandoned(live) ? undefined : isolatedChanges(task)),
  }
}

async function read(task: LiveTask): Promise<void> {
  const { live, state } = task
  await workUntilPassed(task, readingSite(live.run.directory), await admitWorker(task))
  if (commandsOf(state.task).length > 0)
    record(live, { type: "evidence", task: state.task.id, evidence: { kind: "none", why: "nothing changed" } })
}

/** The ending that the task was stopped with, if that is what the error is about. */
export function endingFor({ stop }: LiveTask, error: unknown): Ending {
  return stop.signal.aborted ? stop.signal.reason : failure("error", messageOf(error))
}

export function success(state: TaskState): Ending {
  const { task, report } = state
  // A landing that only git remembers has lost its answer.
  const result = report && task.checks.some((check) => check.kind === "schema") ? jsonOf(report) : undefined
  const unknown = { kind: "none", why: "the run was interrupted", untried: true } as const
  const evidence = state.evidence ?? (commandsOf(task).length > 0 ? unknown : undefined)
  return { status: isProof(evidence) ? "verified" : "done", result, evidence }
}

export function outcomeOf(state: TaskState, ending: Ending, latest: Changes | undefined): Outcome {
  const changes = withOlder(latest, state.earlier?.changes ?? (state.changes?.edits && state.changes))
  const notices = [...new Set([...(changes?.notices ?? []), ...state.notices])]
  const told = changes && { ...changes, notices: notices.length > 0 ? notices : undefined }
  return { ...ending, report: state.partial ?? state.report, changes: told }
}

/** In an older journal, a task that runs again may have work with the user that its new try does not include. */
function withOlder(changes: Changes | undefined, older: Changes | undefined): Changes | undefined {
  if (!changes || !(older?.landed || older?.edits)) return changes ?? older
  const both = (key: "files" | "alteredTests"): string[] => [...new Set([...older[key], ...changes[key]])]
  return { ...changes, files: both("files"), alteredTests: both("alteredTests"), edits: older.edits }
}
