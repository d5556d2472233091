import { formatCost, formatDuration, listed, plural } from "../../base/format.ts"
import { clockOf, type StoredRun } from "../../journal/runs.ts"
import { attemptLines, keptAs, resultOf, type TaskResult, usageOf } from "../../run/result.ts"
import { openFindings } from "../../run/review.ts"
import {
  activeMs,
  countedTasks,
  isAtGate,
  type Run,
  shownStatus,
  type TaskState,
  talliedTasks,
} from "../../run/state.ts"
import { succeeded } from "../../run/task.ts"
import { AT_GATE, gateLines, subjectVerdict } from "../../run/verdicts.ts"
import { type Extent, MANY_TASKS, mostTellingFirst, overviewLines, statusCounts } from "./overview.ts"

const OUTLINED: Extent & { tasks: number } = { lines: 8, values: 30, tasks: MANY_TASKS }

/** For example "2 verified, 1 working · $0.12". */
export function progressLine(run: Run | StoredRun): string {
  const gate = isAtGate(run) && (!("status" in run) || run.status === "running") && AT_GATE
  const faults = plural((run.gate?.breakages.length ?? 0) + openFindings(run.review).length, "fault")
  const words = { passed: "no fault found", failed: faults, "not judged": "not judged" }
  const verdict = run.subject && run.gate && words[subjectVerdict(run)]
  return [verdict || statusCounts(run, talliedTasks(run)), gate, formatCost(run.spent.cost)].filter(Boolean).join(" · ")
}

export function orchestratorLine({ orchestrator }: Run): string | undefined {
  return (
    orchestrator &&
    `Beside the run, the orchestrator's session had spent ${formatCost(orchestrator.cost)} (${orchestrator.tokens} tokens).`
  )
}

/** Who did a task and what it took. For a contest, that is its winner, and what all attempts cost. */
export function taskFacts(run: Run, state: TaskState, now: number): string {
  const worker = run.tasks.get(state.picked?.winner ?? "") ?? state
  const route = worker.routes.findLast(({ reviewer }) => !reviewer)?.model
  const { tokens, cost } = usageOf(run, state)
  const facts = [
    state.items && state.task.each ? plural(state.items.length, "item") : state.task.agent,
    worker.sessionID && `session ${worker.sessionID}`,
    route && (route.variant ? `${route.model} (${route.variant})` : route.model),
    worker.iterations > 1 && plural(worker.iterations, "iteration"),
    (worker.sessionID || tokens > 0) &&
      `${formatDuration(activeMs(worker, now))} · ${tokens} tokens · ${formatCost(cost)}`,
  ]
  return facts.filter(Boolean).join(" · ")
}

/** All of a result but its verdict. */
export function resultLines(run: Run, state: TaskState, result: TaskResult): string[] {
  const { proof, approvedBy, files, warnings, arrival, isKept, notices } = result
  const attempts = attemptLines(run, state, (attempt) => taskFacts(run, attempt, run.updatedAt))
  const isWaiting = run.endedAt === undefined && succeeded(state.outcome)
  return [
    proof,
    approvedBy && `Approved in review by ${approvedBy}.`,
    files.length > 0 && `Files changed: ${listed(files)}`,
    ...warnings.map((warning) => `Warning: ${warning}`),
    arrival,
    isKept &&
      (isWaiting
        ? "Its work waits for the gate."
        : `${arrival ? "Work is" : "Not landed. The work is"} ${keptAs(result)}.`),
    ...notices,
    ...attempts.map((line) => `Attempt ${line}`),
  ].filter((line) => typeof line === "string")
}

export function runLine(run: StoredRun): string {
  const age = formatDuration(Date.now() - run.createdAt)
  const inside = run.parent ? ` by ${run.parent.task} of ${run.parent.run}, which counts its cost` : ""
  return `${run.id} ${run.status}, started ${age} ago${inside}: ${run.title} (${progressLine(run)})`
}

export function runList(runs: Iterable<StoredRun>, limit = 20): string {
  return Iterator.from(runs).take(limit).map(runLine).toArray().join("\n") || "There are no runs in this project yet."
}

/** A run with a line for each task, and no reports. */
export function runOutline(run: StoredRun, extent = OUTLINED, accounts: string[] = []): string {
  const now = clockOf(run)
  const states = countedTasks(run)
  const more = states.length - extent.tasks
  const tasks = (more > 0 ? mostTellingFirst(run).slice(0, extent.tasks) : states).flatMap((state) => {
    const { outcome, task, heldBy } = state
    const result = resultOf(run, state)
    const status = shownStatus(state, run.status === "running")
    const reason = outcome
      ? result.verdict.replace(/^(failed \(\w+\)|skipped|cancelled): |^(done|verified)( \(.*)?$/, "")
      : heldBy
    const details = [reason, ...resultLines(run, state, result)].filter(Boolean)
    return [`  ${task.id}: ${status} · ${taskFacts(run, state, now)}`, ...details.map((line) => `    ${line}`)]
  })
  return [
    runLine(run),
    ...accounts,
    ...overviewLines(run, extent),
    ...gateLines(run),
    ...tasks,
    more > 0 && `  And ${more} more: opencode-ultra runs ${run.id}`,
    run.budgetNote,
    orchestratorLine(run),
  ]
    .filter(Boolean)
    .join("\n")
}
