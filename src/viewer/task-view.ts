import { headOf } from "../base/clip.ts"
import type { StoredRun } from "../journal/runs.ts"
import { doubtOf, resultOf, type TaskResult } from "../run/result.ts"
import { groupsOf, type ShownStatus, shownStatus, type TaskState } from "../run/state.ts"

/** Up to this many tasks, all their texts together are small enough to send after every event. */
const MAX_UNABRIDGED = 100
const MAX_DETAIL = 200

type Hidden = "briefed" | "workspace" | "baseline" | "answerStands" | "advancing" | "job" | "candidate" | "writes"

export type TaskView = Omit<TaskState, Hidden> & {
  status: ShownStatus | "runner-up"
  result: TaskResult
  /** Why it is not verified, though its check passed. */
  doubt?: string
  /** The tasks that must succeed first, and those that need only end. */
  waitsFor: string[]
  /** The task that fanned out to this one. */
  itemOf?: string
  /** Its prompt, reports, outputs and diff are left out. */
  abridged?: true
}

export function viewTasks(run: StoredRun, abridge: boolean): TaskView[] {
  const states = [...run.tasks.values()]
  const groups = new Map(states.flatMap((group) => (group.items ?? []).map((id) => [id, [group]])))
  const views = states.map((state) => viewTask(run, state, groups.get(state.task.id) ?? []))
  return abridge && views.length > MAX_UNABRIDGED ? views.map(abridged) : views
}

export function viewTask(run: StoredRun, state: TaskState, groups = groupsOf(run, state)): TaskView {
  const { briefed, workspace, baseline, answerStands, advancing, job, candidate, writes, ...shown } = state
  const group = groups[0]?.task
  // An item does not need the task that listed it, yet it could not start any sooner.
  const waitsFor = [...new Set([...state.task.needs, ...(state.task.after ?? []), ...(group?.needs ?? [])])]
  return {
    ...shown,
    status: state.isRunnerUp ? "runner-up" : shownStatus(state, run.status === "running"),
    result: resultOf(run, state),
    doubt: doubtOf(run, state),
    waitsFor,
    itemOf: group?.id,
  }
}

function abridged({ earlier, evidence, partial, startedRed, ...view }: TaskView): TaskView {
  const { task, outcome, result, routes } = view
  const shown = result.evidence?.kind === "fixed" ? { ...result.evidence, output: "" } : result.evidence
  const changes = outcome?.changes && { ...outcome.changes, diff: undefined, edits: undefined }
  const ending =
    outcome &&
    ("detail" in outcome
      ? { ...outcome, detail: headOf(outcome.detail, MAX_DETAIL) }
      : { status: outcome.status, evidence: shown })
  return {
    ...view,
    abridged: true,
    task: { ...task, prompt: "" },
    report: "",
    checks: view.checks.map((check) => ({ ...check, output: "" })),
    routes: routes.map((route) => ({ ...route, reasons: [] })),
    outcome: ending && { ...ending, report: "", changes },
    result: { ...result, evidence: shown },
  }
}
