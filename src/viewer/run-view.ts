import { basename } from "node:path"
import type { Usage } from "../host/port.ts"
import type { RunStatus, StoredRun } from "../journal/runs.ts"
import { doubtOf, gateLines, resultOf, type TaskResult } from "../run/result.ts"
import { countedTasks, type TaskState, type TaskStatus, taskStatus } from "../run/state.ts"
import type { Budget, Spending, Task } from "../run/task.ts"

type ShownStatus = TaskStatus | "interrupted"

export type RunSummary = {
  id: string
  title: string
  kind: string
  status: RunStatus
  project: string
  createdAt: number
  /** Absent while it runs. */
  endedAt?: number
  spent: Spending
  statuses: ShownStatus[]
}

type Hidden = "briefed" | "workspace" | "baseline" | "answerStands" | "advancing" | "job" | "candidate"

export type TaskView = Omit<TaskState, Hidden> & {
  status: ShownStatus
  result: TaskResult
  /** Why it is not verified, though its check passed. */
  doubt?: string
  /** The tasks that must succeed first, and those that need only end. */
  waitsFor: string[]
  /** The task that fanned out to this one. */
  itemOf?: string
}

export type CostRow = Usage & { name: string }

export type RunView = RunSummary & {
  sessionID: string
  directory: string
  parent?: { run: string; task: string }
  budget: Budget
  tasks: TaskView[]
  /** What the checks of the final tree found. */
  finalTree: string[]
  /** The ids of the chain of tasks that decided how long the run took, first to last. */
  criticalPath: string[]
  cost: Record<"task" | "agent" | "model", CostRow[]>
}

export function summarizeRun(run: StoredRun): RunSummary {
  const { id, title, kind, status, createdAt, spent } = run
  const endedAt = status === "running" ? undefined : (run.endedAt ?? run.updatedAt)
  const statuses = countedTasks(run).map((state) => shownStatus(run, state))
  return { id, title, kind, status, project: basename(run.directory), createdAt, endedAt, spent, statuses }
}

export function viewRun(run: StoredRun): RunView {
  const summary = summarizeRun(run)
  const now = summary.endedAt ?? Date.now()
  const states = [...run.tasks.values()]
  const groups = new Map(states.flatMap(({ task, items = [] }) => items.map((id) => [id, task])))
  const tasks = states.map((state) => viewTask(run, state, groups.get(state.task.id)))
  const { sessionID, directory, parent, budget } = run
  return {
    ...summary,
    sessionID,
    directory,
    parent,
    budget,
    tasks,
    finalTree: gateLines(run),
    criticalPath: criticalPath(new Map(tasks.map((view) => [view.task.id, view])), now),
    cost: {
      task: totals(states.map(({ task, usage }) => [task.id, usage])),
      agent: totals(states.map(({ task, usage }) => [task.agent, usage])),
      model: totals(states.flatMap((state) => Object.entries(state.usageByModel))),
    },
  }
}

/** A fan-out works through its items. The journal of a run whose process died still says "working". */
function shownStatus(run: StoredRun, state: TaskState): ShownStatus {
  const status = state.items && !state.outcome ? "working" : taskStatus(state)
  return run.status === "running" || state.outcome || status === "waiting" ? status : "interrupted"
}

function viewTask(run: StoredRun, state: TaskState, group?: Task): TaskView {
  const { briefed, workspace, baseline, answerStands, advancing, job, candidate, ...shown } = state
  // An item does not need the task that listed it, yet it could not start any sooner.
  const waitsFor = [...new Set([...state.task.needs, ...(state.task.after ?? []), ...(group?.needs ?? [])])]
  return {
    ...shown,
    status: shownStatus(run, state),
    result: resultOf(run, state),
    doubt: doubtOf(run, state),
    waitsFor,
    itemOf: group?.id,
  }
}

/** From the task that ended last, back through the need that each one waited for longest. */
function criticalPath(tasks: Map<string, TaskView>, now: number): string[] {
  const statesOf = (ids: string[]): TaskView[] => ids.flatMap((id) => tasks.get(id) ?? [])
  // A fan-out does no work itself, and ends with its last item. A task that never started counts as 0.
  const endOf = ({ spans, items = [] }: TaskView): number =>
    Math.max(spans.length > 0 ? (spans.at(-1)?.to ?? now) : 0, ...statesOf(items).map(endOf))
  const lastOf = (states: TaskView[]): TaskView | undefined =>
    states
      .filter((state) => endOf(state) > 0)
      .sort((a, b) => endOf(a) - endOf(b))
      .at(-1)
  const path: string[] = []
  let state = lastOf([...tasks.values()])
  while (state && !path.includes(state.task.id)) {
    path.unshift(state.task.id)
    state = lastOf(statesOf(state.waitsFor))
  }
  return path
}

function totals(spending: [string, Usage][]): CostRow[] {
  const rows = new Map<string, CostRow>()
  for (const [name, { tokens, cost }] of spending) {
    const row = rows.get(name) ?? { name, tokens: 0, cost: 0 }
    rows.set(name, { name, tokens: row.tokens + tokens, cost: row.cost + cost })
  }
  return [...rows.values()].sort((a, b) => b.cost - a.cost || b.tokens - a.tokens)
}
