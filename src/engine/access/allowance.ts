import type { App } from "../../app.ts"
import { formatCost } from "../../base/format.ts"
import { sessionState } from "../../base/session-state.ts"
import { isRefusal } from "../../host/errors.ts"
import { actionFor } from "../../host/rules.ts"
import { leftIn, overBudget } from "../budget.ts"
import type { Account, Caller } from "../live.ts"

/** The host's permission that a higher budget goes through. */
export const BUDGET_PERMISSION = "budget"

const latestMessage = sessionState((): { account?: Account } => ({}))

/** `usd` is how much of what it wanted the run gets, and `note` says so when that is not all. */
export type Allowance = { account?: Account; usd?: number; note?: string }

/** The user has spoken, so the runs that follow have a budget of their own. */
export function renewAllowance(sessionID: string): void {
  latestMessage(sessionID).account = undefined
}

/**
 * What a model may spend on a run. All the runs of one user message share `safety.budgetUsd`, and only the user can
 * raise that. Throws when nothing is left.
 */
export async function allowanceFor(app: App, caller: Caller, wanted: number | undefined): Promise<Allowance> {
  const { budgetUsd: usd, budgetTokens: tokens } = app.config().safety
  const message = latestMessage(caller.rootID)
  message.account ??= { budget: { usd, tokens }, spent: { tokens: 0, cost: 0, unpricedTokens: 0 } }
  const { account } = message
  const limit = account.budget.usd
  const isMore = wanted !== undefined && (wanted > limit || leftIn(account).usd <= 0)
  const denial = isMore ? await denialOf(app, caller, wanted, limit) : undefined
  if (isMore && !denial) account.budget.usd = Math.max(account.budget.usd, account.spent.cost + wanted)

  const spent = overBudget(account)
  if (spent) {
    const why = denial ? `, and ${denial}` : ""
    throw new Error(
      `Nothing was started: for this message ${spent}${why}. Tell the user, whose next message has a new one.`,
    )
  }
  if (!denial) return { account, usd: wanted }
  const note = `The budget stays at ${formatCost(limit)} (safety.budgetUsd), because ${denial}.`
  return { account, usd: leftIn(account).usd, note }
}

/** Asks for a higher budget, and gives the reason if it is denied. With no user, only a rule that names it can allow it. */
async function denialOf({ host }: App, caller: Caller, wanted: number, limit: number): Promise<string | undefined> {
  const pattern = `${formatCost(wanted)} more for agents, past your limit of ${formatCost(limit)}`
  if (host.headless && actionFor(caller.rules, BUDGET_PERMISSION, pattern) !== "allow") {
    return `nobody is here to allow ${formatCost(wanted)}`
  }
  try {
    await caller.permit({ permission: BUDGET_PERMISSION, patterns: [pattern] })
    return undefined
  } catch (error) {
    if (!isRefusal(error)) throw error
    return `the user did not allow ${formatCost(wanted)}`
  }
}
