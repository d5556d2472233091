import { formatCost, formatDuration, plural } from "../../base/format.ts"
import type { StoredRun } from "../../journal/runs.ts"
import { activeMs, type Run, type TaskState, taskStatus } from "../../run/state.ts"

/** For example "2 verified, 1 working · $0.12". */
export function progressLine(run: Run): string {
  const groups = Map.groupBy(run.tasks.values(), taskStatus)
  const counts = [...groups].map(([status, tasks]) => `${tasks.length} ${status}`)
  return `${counts.join(", ")} · ${formatCost(run.spent.cost)}`
}

export function orchestratorLine({ orchestrator }: Run): string | undefined {
  return (
    orchestrator &&
    `Beside the run, the orchestrator's session had spent ${formatCost(orchestrator.cost)} (${orchestrator.tokens} tokens).`
  )
}

/** Who did a task and what it took. */
export function taskFacts(state: TaskState, now: number): string {
  const route = state.routes.findLast(({ reviewer }) => !reviewer)?.model
  const facts = [
    state.items ? plural(state.items.length, "item") : state.task.agent,
    state.sessionID && `session ${state.sessionID}`,
    route && (route.variant ? `${route.model} (${route.variant})` : route.model),
    state.iterations > 1 && plural(state.iterations, "iteration"),
    (state.sessionID || state.usage.tokens > 0) &&
      `${formatDuration(activeMs(state, now))} · ${state.usage.tokens} tokens · ${formatCost(state.usage.cost)}`,
  ]
  return facts.filter(Boolean).join(" · ")
}

export function runLine(run: StoredRun): string {
  const age = formatDuration(Date.now() - run.createdAt)
  return `${run.id} ${run.status}, started ${age} ago: ${run.title} (${progressLine(run)})`
}

export function runList(runs: Iterable<StoredRun>, limit = 20): string {
  return Iterator.from(runs).take(limit).map(runLine).toArray().join("\n") || "There are no runs in this project yet."
}

/** A run with a line for each task, and no reports. */
export function runOutline(run: StoredRun): string {
  const now = run.status === "running" ? Date.now() : run.updatedAt
  const tasks = [...run.tasks].map(([id, state]) => {
    const { outcome } = state
    const status = outcome || run.status === "running" ? taskStatus(state) : "interrupted"
    const reason = outcome ? "detail" in outcome && outcome.detail.split("\n")[0] : state.heldBy
    const detail = reason ? `\n    ${reason}` : ""
    const branch = outcome?.changes?.keptBranch ? `\n    kept on branch ${outcome.changes.keptBranch}` : ""
    const notices = (outcome?.changes?.notices ?? []).map((notice) => `\n    ${notice}`).join("")
    return `  ${id}: ${status} · ${taskFacts(state, now)}${detail}${branch}${notices}`
  })
  return [runLine(run), ...tasks, run.budgetNote, orchestratorLine(run)].filter(Boolean).join("\n")
}
