import { clockOf, type RunStatus, type StoredRun } from "../journal/runs.ts"
import { type Costs, costsOf } from "../run/costs.ts"
import { criticalPath, type PathStep, pathSteps, tasksOnPath } from "../run/critical-path.ts"
import { type FailureGroup, failureGroups } from "../run/failures.ts"
import { type Run, type ShownStatus, type Span, shownStatus, talliedTasks } from "../run/state.ts"
import type { Spending } from "../run/task.ts"
import { type GateNote, gateLines, gateNotes } from "../run/verdicts.ts"
import type { ProjectName } from "./projects.ts"
import { type TaskView, viewTasks } from "./task-view.ts"

export type { TaskView }

export type RunSummary = Pick<Run, "id" | "title" | "kind" | "parent" | "createdAt" | "sessionID"> & {
  status: RunStatus
  project: string
  projectPath: string
  /** Absent while it runs. */
  endedAt?: number
  spent: Spending
  /** Some of that is an estimate. */
  isEstimated: boolean
  /** A fan-out counts through its items. */
  statuses: ShownStatus[]
}

/** A task of a run that `under`, a task of this one, started itself or through others. */
export type NestedTask = { under: string; run: string; id: string; agent: string; status: ShownStatus; spans: Span[] }

export type RunView = RunSummary &
  Pick<Run, "directory" | "budget" | "pauses" | "resumedAt" | "batches"> & {
    /** The moment that times are counted up to. */
    asOf: number
    tasks: TaskView[]
    nested: NestedTask[]
    /** What the checks of the final tree found, and the run's notices. `finalTree` has their text alone. */
    notes: GateNote[]
    finalTree: string[]
    /** Without one, its batches are those of an earlier release's merge queue. */
    hasLine: boolean
    /** The ids of the chain of tasks that decided how long the run took, first to last. */
    criticalPath: string[]
    criticalSteps: PathStep[]
    failures: (Omit<FailureGroup, "tasks"> & { tasks: string[] })[]
    cost: Costs
  }

type Surroundings = { project: ProjectName; nestedRuns(run: StoredRun): StoredRun[]; abridge: boolean }

export function summarizeRun(run: StoredRun, project: ProjectName): RunSummary {
  const { id, title, kind, parent, status, createdAt, spent, sessionID } = run
  return {
    id,
    title,
    kind,
    parent,
    sessionID,
    status,
    project: project.name,
    projectPath: project.path,
    createdAt,
    endedAt: status === "running" ? undefined : clockOf(run),
    spent: { ...spent },
    isEstimated: run.tasks.values().some(({ isEstimated }) => isEstimated),
    statuses: talliedTasks(run).map((state) => shownStatus(state, status === "running")),
  }
}

export function viewRun(run: StoredRun, { project, nestedRuns, abridge }: Surroundings): RunView {
  const { directory, budget, pauses, resumedAt, batches } = run
  const asOf = clockOf(run)
  const path = criticalPath(run, asOf)
  const within = (inner: StoredRun): StoredRun[] => [inner, ...nestedRuns(inner).flatMap(within)]
  return {
    ...summarizeRun(run, project),
    ...{ directory, budget, pauses, resumedAt, batches, asOf },
    tasks: viewTasks(run, abridge),
    nested: nestedRuns(run).flatMap((child) =>
      within(child).flatMap((inner) => nestedTasks(inner, child.parent?.task ?? "")),
    ),
    notes: gateNotes(run),
    finalTree: gateLines(run),
    hasLine: Boolean(run.line),
    criticalPath: tasksOnPath(run, path),
    criticalSteps: pathSteps(run, path),
    failures: failureGroups(run).map((group) => ({ ...group, tasks: group.tasks.map(({ task }) => task.id) })),
    cost: costsOf(run),
  }
}

function nestedTasks(run: StoredRun, under: string): NestedTask[] {
  const isRunning = run.status === "running"
  return [...run.tasks.values()].map((state) => ({
    under,
    run: run.id,
    id: state.task.id,
    agent: state.task.agent,
    status: shownStatus(state, isRunning),
    spans: state.spans.map((span) => (isRunning ? span : { to: clockOf(run), ...span })),
  }))
}
