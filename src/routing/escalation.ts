import type { Config } from "../config/schema.ts"
import { records } from "../journal/records.ts"
import type { Assignment } from "./assignment.ts"
import { tierAbove } from "./tiers.ts"

type Plea = { reason: string; evidence: string }

const pleas = records<Plea>("escalation.v1", 200)

/** Kept by task, because a task may go through several sessions. */
function keyOf(task: NonNullable<Assignment["task"]>): string {
  return `${task.runID} ${task.id}`
}

export function recordPlea({ task }: Assignment, { reason, evidence }: Plea): void {
  if (task) pleas.put(keyOf(task), { reason: reason.slice(0, 300), evidence: evidence.slice(0, 1000) })
}

export function hasPlea({ task }: Assignment): boolean {
  return task !== undefined && pleas.get(keyOf(task)) !== undefined
}

/** Why this assignment cannot move one tier up, if it cannot. */
export function barToEscalation({ demand, choice }: Assignment, { routing }: Config): string | undefined {
  const { tier, pinned } = choice.candidates
  if (demand.escalated) return "it has escalated once already"
  if (!tier) return "its model does not come from a tier"
  if (pinned && !routing.escalateFromPinned) return `the user pinned the ${tier} tier`
  const above = tierAbove(tier)
  if (!above) return "it is on the highest tier"
  return routing.tiers[above].length > 0 ? undefined : `the ${above} tier has no models`
}
