import { DECISIONS, type RunEvent } from "./events.ts"
import { MAX_TASKS } from "./graph.ts"
import type { Run } from "./state.ts"
import { succeeded } from "./task.ts"

/** What each event needs: a task that has not ended, any task of the run, or just the run. */
const SUBJECTS: Record<RunEvent["type"], "open task" | "task" | "run"> = {
  created: "run",
  resumed: "run",
  ended: "run",
  "cut-off": "run",
  "cancel-requested": "run",
  gated: "run",
  outdated: "run",
  subject: "run",
  "turn-ended": "task",
  "review-requested": "run",
  reviewed: "run",
  batch: "run",
  waited: "run",
  line: "run",
  "handed-over": "run",
  "move-recorded": "run",
  advised: "run",
  moved: "task",
  "branch-deleted": "task",
  spent: "task",
  "sent-back": "task",
  "started-red": "open task",
  evidence: "open task",
  picked: "open task",
  woken: "task",
  phase: "open task",
  session: "open task",
  briefed: "open task",
  routed: "open task",
  escalated: "open task",
  workspace: "open task",
  baseline: "open task",
  wrote: "open task",
  steered: "task",
  heard: "open task",
  answered: "open task",
  interrupted: "open task",
  checked: "open task",
  candidate: "open task",
  merged: "open task",
  advancing: "open task",
  landed: "open task",
  held: "open task",
  noticed: "open task",
  expanded: "open task",
  halted: "open task",
  job: "open task",
  finished: "open task",
}

/** Why this event cannot follow the run's earlier ones, if it cannot. */
export function objectionTo(run: Run, event: RunEvent): string | undefined {
  const subject = SUBJECTS[event.type]
  if (!subject) return "there is no such event"
  if (event.type === "created") return "the run exists already"
  if (run.kind === "turn" && (event.type === "wrote" || event.type === "turn-ended")) return undefined
  // The branch may have moved when the store could not say so, and the journal then hears of it late.
  if (event.type === "handed-over") return undefined
  if (run.endedAt !== undefined && event.type !== "resumed" && !DECISIONS.includes(event.type))
    return "the run has ended"
  const id = "task" in event ? event.task : undefined
  if (id === undefined) return subject === "run" ? undefined : "it names no task"
  const state = run.tasks.get(id)
  if (!state) return `there is no task "${id}"`
  if (subject === "open task" && state.outcome) return `the task "${id}" has ended`

  if (event.type === "woken" && state.outcome?.status !== "parked") return `the task "${id}" is not parked`
  if (event.type === "sent-back" && !succeeded(state.outcome) && (state.outcome || !state.candidate))
    return `the task "${id}" has not succeeded`
  if (event.type === "picked" && (state.picked || !succeeded(run.tasks.get(event.winner)?.outcome)))
    return `"${event.winner}" cannot win`
  if (event.type === "spent" && !(event.usage.cost >= 0 && event.usage.tokens >= 0)) return "its usage is not a count"
  if (event.type !== "expanded") return undefined
  if (state.items || event.tasks.some((item) => run.tasks.has(item.id))) return `the items of "${id}" exist already`
  return run.tasks.size + event.tasks.length > MAX_TASKS ? `the run would have more than ${MAX_TASKS} tasks` : undefined
}
