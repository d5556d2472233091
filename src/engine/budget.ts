import { formatCost } from "../base/format.ts"
import type { ModelInfo, Usage } from "../host/port.ts"
import { addSpending, type Budget, type Spending } from "../run/task.ts"
import { type LiveTask, lineage, type Purse, record, turnOf } from "./live.ts"

/** Until a step on a model has been measured, it is taken to fill the model's context, up to this. */
const UNMEASURED_STEP_TOKENS = 200_000

/** What the steps under way are likely to cost, and who waits to hear what they did cost. */
const reservations = new Map<LiveTask, Usage>()
const waiting = new Set<() => void>()

/** Counts a model step against the task's run, every run above it, and the user's message. */
export function spend(task: LiveTask, model: string, { tokens, cost }: Usage): void {
  // Hosts report differences of totals, which rounding can take below zero.
  const usage = { tokens: Math.max(tokens, 0) || 0, cost: Math.max(cost, 0) || 0 }
  const agent = turnOf(task)?.agent ?? task.state.task.agent
  for (const payer of lineage(task).filter(({ live }) => live.run.endedAt === undefined)) {
    const nested = payer !== task || undefined
    record(payer.live, { type: "spent", task: payer.state.task.id, agent, model, usage, nested })
    if (payer.live.purse) addSpending(payer.live.purse.spent, usage)
  }
  settle(task)
}

/** Why the task may not take another model step, if a budget above it is used up. */
export function budgetSpent(task: LiveTask): string | undefined {
  return pursesOf(task).map(overBudget).find(Boolean)
}

/** The least that any budget above the task has left. */
export function budgetLeft(task: LiveTask): Budget {
  const left = pursesOf(task).map(leftIn)
  return { usd: Math.min(...left.map(({ usd }) => usd)), tokens: Math.min(...left.map(({ tokens }) => tokens)) }
}

export function leftIn({ budget, spent }: Purse): Budget {
  return { usd: budget.usd - spent.cost, tokens: budget.tokens - spent.unpricedTokens }
}

export function overBudget({ spent, budget }: Purse): string | undefined {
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
  const isPromised = (purse: Purse): boolean => {
    const spent: Spending = { ...purse.spent }
    for (const [other, usage] of reservations) if (pursesOf(other).includes(purse)) addSpending(spent, usage)
    return overBudget({ budget: purse.budget, spent }) !== undefined
  }
  if (pursesOf(task).some(isPromised)) return false
  reservations.set(task, step)
  return true
}

/** Gives up the task's reservation: its step has been counted, or will not be taken. */
export function settle(task: LiveTask): void {
  if (reservations.delete(task)) for (const wake of [...waiting]) wake()
}

/** Resolves when a reservation is given up, or `signal` aborts. */
export async function nextSettlement(signal: AbortSignal): Promise<void> {
  const { promise, resolve } = Promise.withResolvers<void>()
  const wake = (): void => resolve()
  waiting.add(wake)
  signal.addEventListener("abort", wake)
  await promise
  waiting.delete(wake)
  signal.removeEventListener("abort", wake)
}

function pursesOf(task: LiveTask): Purse[] {
  return lineage(task).flatMap(({ live }) => (live.purse ? [live.run, live.purse] : [live.run]))
}
