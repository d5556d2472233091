import type { StoredRun } from "../journal/runs.ts"
import { failureGroups } from "../run/failures.ts"
import { branchName, doubtOf, gateLines, resultOf, usageOf, whereIs } from "../run/result.ts"
import { activeMs, countedTasks, itemsOf, type TaskState, taskStatus } from "../run/state.ts"

/** A run as `--json` prints it. Scripts depend on these names, so they are spelled out apart from the journal's. */
export function runAsJson(run: StoredRun): object {
  return {
    id: run.id,
    title: run.title,
    status: run.status,
    startedAt: new Date(run.createdAt).toISOString(),
    costUsd: run.spent.cost,
    budgetUsd: run.budget.usd,
    tokens: run.spent.tokens,
    orchestratorCostUsd: run.orchestrator?.cost,
    check: run.check,
    land: run.landing && (run.landing.land ?? "commits"),
    branch: run.landing?.land === "branch" ? branchName(run.landing.target) : undefined,
    mergedChecks: run.batches.reduce((total, { checks }) => total + checks, 0),
    finalTree: gateLines(run),
    broken: (run.gate?.breakages ?? []).map(({ commands, victims, culprit, output }) => ({
      commands,
      tasks: victims,
      brokenBy: culprit,
      output,
    })),
    failures: failureGroups(run).map(({ each, cause, reason, tasks }) => ({
      each,
      cause,
      reason,
      tasks: tasks.map(({ task }) => ({ id: task.id, item: task.item })),
    })),
    tasks: countedTasks(run).map((state) => taskAsJson(run, state)),
  }
}

function taskAsJson(run: StoredRun, state: TaskState): object {
  const { task, outcome, picked } = state
  const running = run.status === "running"
  const worker = run.tasks.get(picked?.winner ?? "") ?? state
  const { commands, evidence, warnings, files, ranges, keptBranch, notices } = resultOf(run, state)
  const { tokens, cost } = usageOf(run, state)
  return {
    id: task.id,
    item: task.item,
    agent: task.agent,
    needs: task.needs,
    status: outcome || running ? taskStatus(state) : "interrupted",
    cause: outcome?.status === "failed" ? outcome.cause : undefined,
    detail: outcome && "detail" in outcome ? outcome.detail : doubtOf(run, worker),
    stoppedEarly: state.halted,
    commands,
    evidence: evidence?.kind,
    warnings,
    session: worker.sessionID,
    model: worker.routes.findLast(({ reviewer }) => !reviewer)?.model.model,
    iterations: worker.iterations,
    durationMs: activeMs(worker, running ? Date.now() : run.updatedAt),
    tokens,
    costUsd: cost,
    files,
    alteredTests: outcome?.changes?.alteredTests ?? [],
    commit: ranges.at(-1)?.to,
    ranges,
    where: whereIs(worker),
    keptBranch,
    notices,
    winner: picked?.winner,
    attempts: task.attempts && !task.each ? itemsOf(run, state).map((attempt) => taskAsJson(run, attempt)) : undefined,
    report: outcome?.report ?? state.report,
    result: outcome && "result" in outcome ? outcome.result : undefined,
  }
}
