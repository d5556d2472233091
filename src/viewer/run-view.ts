import { basename } from "node:path"
import type { Usage } from "../host/port.ts"
import { activeMs, type TaskState, type TaskStatus, taskStatus } from "../journal/run.ts"
import type { RunStatus, StoredRun } from "../journal/runs.ts"
import type { Budget, Spending } from "../journal/task.ts"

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
  statuses: TaskStatus[]
}

export type TaskView = Omit<TaskState, "advancing"> & { status: TaskStatus; activeMs: number }

export type CostRow = Usage & { name: string }

export type RunView = RunSummary & {
  sessionID: string
  directory: string
  parent?: { run: string; task: string }
  budget: Budget
  tasks: TaskView[]
  /** The ids of the chain of tasks that decided how long the run took, first to last. */
  criticalPath: string[]
  cost: Record<"task" | "agent" | "model", CostRow[]>
}

export function summarizeRun(run: StoredRun): RunSummary {
  const { id, title, kind, status, createdAt, spent } = run
  const endedAt = status === "running" ? undefined : (run.endedAt ?? run.updatedAt)
  const statuses = [...run.tasks.values()].map(taskStatus)
  return { id, title, kind, status, project: basename(run.directory), createdAt, endedAt, spent, statuses }
}

export function viewRun(run: StoredRun): RunView {
  const summary = summarizeRun(run)
  const now = summary.endedAt ?? Date.now()
  const states = [...run.tasks.values()]
  const { sessionID, directory, parent, budget } = run
  return {
    ...summary,
    sessionID,
    directory,
    parent,
    budget,
    tasks: states.map(({ advancing, ...state }) => ({
      ...state,
      status: taskStatus(state),
      activeMs: activeMs(state, now),
    })),
    criticalPath: criticalPath(run.tasks, now),
    cost: {
      task: totals(states.map(({ task, usage }) => [task.id, usage])),
      agent: totals(states.map(({ task, usage }) => [task.agent, usage])),
      model: totals(states.flatMap((state) => Object.entries(state.usageByModel))),
    },
  }
}

/** From the task that ended last, back through the need that each one waited for longest. */
function criticalPath(tasks: Map<string, TaskState>, now: number): string[] {
  const endOf = (state: TaskState): number => state.spans.at(-1)?.to ?? now
  const lastOf = (states: TaskState[]): TaskState | undefined =>
    states
      .filter((state) => state.spans.length > 0)
      .sort((a, b) => endOf(a) - endOf(b))
      .at(-1)
  const path: string[] = []
  let state = lastOf([...tasks.values()])
  while (state && !path.includes(state.task.id)) {
    path.unshift(state.task.id)
    state = lastOf(state.task.needs.flatMap((id) => tasks.get(id) ?? []))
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
