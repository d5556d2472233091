import type { StoredRun } from "../journal/runs.ts"
import { activeMs, taskStatus } from "../run/state.ts"

/** A run as `--json` prints it. Scripts depend on these names, so they are spelled out apart from the journal's. */
export function runAsJson(run: StoredRun): object {
  const running = run.status === "running"
  return {
    id: run.id,
    title: run.title,
    status: run.status,
    startedAt: new Date(run.createdAt).toISOString(),
    costUsd: run.spent.cost,
    budgetUsd: run.budget.usd,
    tokens: run.spent.tokens,
    orchestratorCostUsd: run.orchestrator?.cost,
    tasks: [...run.tasks.values()].map((state) => {
      const { task, outcome } = state
      return {
        id: task.id,
        agent: task.agent,
        needs: task.needs,
        status: outcome || running ? taskStatus(state) : "interrupted",
        cause: outcome?.status === "failed" ? outcome.cause : undefined,
        detail: outcome && "detail" in outcome ? outcome.detail : undefined,
        session: state.sessionID,
        model: state.routes.findLast(({ reviewer }) => !reviewer)?.model.model,
        iterations: state.iterations,
        durationMs: activeMs(state, running ? Date.now() : run.updatedAt),
        tokens: state.usage.tokens,
        costUsd: state.usage.cost,
        files: outcome?.changes?.files ?? [],
        alteredTests: outcome?.changes?.alteredTests ?? [],
        commit: outcome?.changes?.landed?.to,
        keptBranch: outcome?.changes?.keptBranch,
        notices: outcome?.changes?.notices ?? [],
        report: outcome?.report ?? state.report,
        result: outcome && "result" in outcome ? outcome.result : undefined,
      }
    }),
  }
}
