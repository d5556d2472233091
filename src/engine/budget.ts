import { formatCost } from "../base/format.ts"
import { untilAborted } from "../base/waiting.ts"
import type { ModelInfo, Usage } from "../host/port.ts"
import { addSpending, type Budget, type Spending } from "../run/task.ts"
import { type Account, type LiveTask, lineage, record, turnOf } from "./live.ts"

/** Until a step on a model has been measured, it is taken to fill the model's context, up to this. */
const UNMEASURED_STEP_TOKENS = 200_000

/** What the steps under way are likely to cost. */
const reservations = new Map<LiveTask, Usage>()
let settled = Promise.withResolvers<LiveTask>()

/** Counts a model step against the task's run, every run above it, and the user's message. */
export function spend(task: LiveTask, model: string, { tokens, cost }: Usage, estimated?: true): void {
  // Hosts report differences of totals, which rounding can take below zero.
  const usage = { tokens: Math.max(tokens, 0) || 0, cost: Math.max(cost, 0) || 0 }
  const agent = turnOf(task)?.agent ?? task.state.task.agent
  for (const payer of lineage(task).filter(({ live }) => live.run.endedAt === undefined)) {
    const nested = payer !== task || undefined
    record(payer.live, { type: "spent", task: payer.state.task.id, agent, model, usage, nested, estimated })
    if (payer.live.account) addSpending(payer.live.account.spent, usage)
  }
  settle(task)
}

/** Why the task may not take another model step, if a budget above it is used up. */
export function budgetSpent(task: LiveTask): string | undefined {
  return accountsOf(task).map(overBudget).find(Boolean)
}

/** The least that any budget above the task has left. */
export function budgetLeft(task: LiveTask): Budget {
  const left = accountsOf(task).map(leftIn)
  return { usd: Math.min(...left.map(({ usd }) => usd)), tokens: Math.min(...left.map(({ tokens }) => tokens)) }
}

export function leftIn({ budget, spent }: Account): Budget {
  return { usd: budget.usd - spent.cost, tokens: budget.tokens - spent.unpricedTokens }
}

export function overBudget({ spent, budget }: Account): string | undefined {
  if (spent.cost >= budget.usd) return `the budget of ${formatCost(budget.usd)} is spent`
  if (spent.unpricedTokens >= budget.tokens) return `the budget of ${budget.tokens} tokens is spent`
  return undefined
}

export function likelyStep({ live }: LiveTask, model: string, models: ModelInfo[]): Usage {
  const measured = live.run.largestSteps[model]
  if (measured) return measured
  const info = models.find(({ id }) => id === model)
  const tokens = Math.min(info?.context || Infinity, UNMEASURED_STEP_TOKENS)
  return { tokens, cost: (tokens * (info?.cost.input ?? 0)) / 1e6 }
}

/** Sets a step's likely cost aside, unless the steps under way may use up all that is left. */
export function reserve(task: LiveTask, step: Usage): boolean {
  const isPromised = (account: Account): boolean => {
    const spent: Spending = { ...account.spent }
    for (const [other, usage] of reservations) if (accountsOf(other).includes(account)) addSpending(spent, usage)
    return overBudget({ budget: account.budget, spent }) !== undefined
  }
  if (accountsOf(task).some(isPromised)) return false
  reservations.set(task, step)
  return true
}

/** Gives up the task's reservation: its step has been counted, or will not be taken. */
export function settle(task: LiveTask): void {
  if (!reservations.delete(task)) return
  settled.resolve(task)
  settled = Promise.withResolvers()
}

/** Gives the next task to give up its reservation. */
export function nextSettlement(signal: AbortSignal): Promise<LiveTask> {
  return untilAborted(settled.promise, signal)
}

function accountsOf(task: LiveTask): Account[] {
  return lineage(task).flatMap(({ live }) => (live.account ? [live.run, live.account] : [live.run]))
}
