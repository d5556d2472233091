import { formatCost } from "../base/format.ts"
import type { Usage } from "../host/port.ts"
import type { Run } from "../run/fold.ts"
import type { Budget } from "../run/task.ts"
import { type LiveTask, lineage, record } from "./live.ts"

/** Counts a model step against the task's run and every run above it. */
export function spend(task: LiveTask, model: string, usage: Usage): void {
  for (const payer of lineage(task)) {
    record(payer.live, { type: "spent", task: payer.state.task.id, model, usage, nested: payer !== task || undefined })
  }
}

/** Why the task may not take another model step, if a budget above it is used up. */
export function budgetSpent(task: LiveTask): string | undefined {
  return lineage(task)
    .map((payer) => overBudget(payer.live.run))
    .find(Boolean)
}

/** The least that any run above the task has left. */
export function budgetLeft(task: LiveTask): Budget {
  const runs = lineage(task).map((payer) => payer.live.run)
  return {
    usd: Math.min(...runs.map(({ budget, spent }) => budget.usd - spent.cost)),
    tokens: Math.min(...runs.map(({ budget, spent }) => budget.tokens - spent.unpricedTokens)),
  }
}

export function overBudget({ spent, budget }: Run): string | undefined {
  if (spent.cost >= budget.usd) return `the budget of ${formatCost(budget.usd)} is spent`
  if (spent.unpricedTokens >= budget.tokens) return `the budget of ${budget.tokens} tokens is spent`
  return undefined
}
