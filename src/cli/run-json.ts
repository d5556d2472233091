import { clockOf, type StoredRun } from "../journal/runs.ts"
import { type CostRow, costsOf } from "../run/costs.ts"
import { criticalPath } from "../run/critical-path.ts"
import type { Verdict } from "../run/events.ts"
import { failureGroups } from "../run/failures.ts"
import { branchName, doubtOf, resultOf, usageOf, whereIs } from "../run/result.ts"
import {
  activeMs,
  countedTasks,
  hasStarted,
  itemsOf,
  runMs,
  shownStatus,
  type TaskState,
  whyNoVerdict,
} from "../run/state.ts"
import { gateLines } from "../run/verdicts.ts"

const WORST_FIRST: Verdict["outcome"][] = ["broken", "timed-out", "unusable", "red", "passed"]

/** A run as `--json` prints it. Scripts depend on these names, so they are spelled out apart from the journal's. */
export function runAsJson(run: StoredRun): object {
  const now = clockOf(run)
  const costs = costsOf(run)
  const verdicts = (run.gate?.verdicts ?? []).toSorted(
    (a, b) => WORST_FIRST.indexOf(a.outcome) - WORST_FIRST.indexOf(b.outcome),
  )
  return {
    id: run.id,
    title: run.title,
    status: run.status,
    startedAt: new Date(run.createdAt).toISOString(),
    parent: run.parent,
    durationMs: runMs(run, now),
    pausedMs: now - run.createdAt - runMs(run, now),
    criticalPath: criticalPath(run, now).map(({ task, doing, ms, waitedFor }) => ({
      task,
      doing,
      durationMs: ms,
      waitedFor: waitedFor?.for,
      heldBy: waitedFor?.on,
    })),
    costUsd: run.spent.cost,
    costByAgent: costs.agent.map(costAsJson),
    costByModel: costs.model.map(costAsJson),
    budgetUsd: run.budget.usd,
    tokens: run.spent.tokens,
    orchestratorCostUsd: run.orchestrator?.cost,
    check: run.check,
    land: run.landing && (run.landing.land ?? "commits"),
    branch: run.landing?.land === "branch" ? branchName(run.landing.target) : undefined,
    mergedChecks: run.batches.reduce((total, { checks }) => total + checks, 0),
    finalTree: gateLines(run),
    notices: run.notices,
    tree: run.gate?.tree,
    review: reviewAsJson(run),
    noVerdict: whyNoVerdict(run),
    gate: verdicts.map(({ command, outcome, tests }) => ({
      command,
      outcome,
      tests: tests && {
        nowFailing: tests.broken,
        gone: tests.gone,
        nowPassing: tests.mended,
        stillPassing: { count: tests.kept },
        alreadyFailing: tests.old,
      },
    })),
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
    tasks: countedTasks(run).map((state) => taskAsJson(run, state, now)),
  }
}

function reviewAsJson({ reviewer, review: { readings, findings } }: StoredRun): object | undefined {
  if (readings.length === 0) return undefined
  return {
    agent: reviewer,
    reviewed: readings.every(({ verdict, again }) => verdict || again),
    notReviewed: readings.find(({ failure }) => failure)?.failure,
    unread: readings.flatMap(({ unread }) => unread),
    remarks: readings.flatMap(({ remarks }) => remarks || []),
    findings: findings.map(({ kind, status, claim, task, proof, dispute, why }) => ({
      kind: status === "dropped" ? undefined : kind,
      status,
      claim,
      task,
      dispute,
      droppedBecause: why,
      proof: proof && {
        command: proof.command,
        files: proof.files,
        patch: proof.patch,
        tests: proof.tests,
        ...proof.runs,
      },
    })),
  }
}

function costAsJson({ name, tokens, cost }: CostRow): object {
  return { name, tokens, costUsd: cost }
}

function taskAsJson(run: StoredRun, state: TaskState, now: number): object {
  const { task, outcome, picked } = state
  const worker = run.tasks.get(picked?.winner ?? "") ?? state
  const { commands, evidence, approvedBy, warnings, files, ranges, isKept, keptBranch, notices } = resultOf(run, state)
  const { tokens, cost } = usageOf(run, state)
  return {
    id: task.id,
    item: task.item,
    agent: task.agent,
    needs: task.needs,
    isolated: Boolean(task.isolate),
    status: shownStatus(state, run.status === "running"),
    started: hasStarted(state),
    cause: outcome?.status === "failed" ? outcome.cause : undefined,
    detail: outcome && "detail" in outcome ? outcome.detail : doubtOf(run, worker),
    stoppedEarly: state.halted,
    commands,
    evidence: evidence?.kind,
    outdatedBy: worker.outdatedBy,
    approvedBy,
    warnings,
    session: worker.sessionID,
    model: worker.routes.findLast(({ reviewer }) => !reviewer)?.model.model,
    iterations: worker.iterations,
    durationMs: activeMs(worker, now),
    tokens,
    costUsd: cost,
    files,
    alteredTests: outcome?.changes?.alteredTests ?? [],
    commit: ranges.at(-1)?.to,
    ranges,
    where: whereIs(run, worker),
    kept: isKept,
    keptBranch,
    notices,
    winner: picked?.winner,
    attempts:
      task.attempts && !task.each ? itemsOf(run, state).map((attempt) => taskAsJson(run, attempt, now)) : undefined,
    report: outcome?.report ?? state.report,
    result: outcome && "result" in outcome ? outcome.result : undefined,
  }
}
