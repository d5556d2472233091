import { sessionState } from "../base/session-state.ts"
import type { ModelChoice } from "../host/port.ts"
import type { Demand } from "./candidates.ts"
import type { Choice } from "./route.ts"

export type RouteListener = {
  /** The child moved to another model inside its turn. */
  switched(model: ModelChoice, reason: string): void
  /** The child is waiting in place for a limit to reset, which is not silence. */
  waiting(until: number): void
}

/** The route that a session's current turn is on. */
export type Assignment = {
  demand: Demand
  choice: Choice
  /** The session whose user hears about this assignment, and whose receipts list it. */
  audience: string
  task?: { runID: string; id: string; listener: RouteListener }
  /** Every candidate was out when the turn began, so its first request must wait. */
  isHeld?: boolean
  /** The turn was ended because every candidate is out until then. */
  outageEnd?: number
  /** Failed requests since the last one that succeeded. */
  setbacks: number
  lastRequestFailed?: boolean
}

type Slot = {
  assignment?: Assignment
  /** The model in the picker at the latest message. */
  selected?: string
  /** Ends a held request's wait when the user stops the turn. */
  hold?: AbortController
  /** The error that ends a headless turn whose tasks are parked. */
  closingError?: string
  /** The last warning shown, which is not repeated with every message. */
  warned?: string
  /** The size of the session's latest request, kept only where there is a choice of models. */
  tokens?: Promise<number>
}

export const slotOf = sessionState<Slot>(() => ({}))

/** Whether routing recovers this assignment's failures. With one model and no tier, the host's own retries do. */
export function isManaged({ choice }: Assignment): boolean {
  return choice.candidates.tier !== undefined || choice.candidates.entries.length > 1
}

/** The assignment's demand as it stands now: on its current model, and as large as its history has grown. */
export async function demandNow(sessionID: string, assignment: Assignment): Promise<Demand> {
  const tokens = Math.max(assignment.demand.needs.tokens, (await slotOf(sessionID).tokens) ?? 0)
  return { ...assignment.demand, keep: assignment.choice.model.model, needs: { ...assignment.demand.needs, tokens } }
}

export function audienceOf(sessionID: string): string {
  return slotOf(sessionID).assignment?.audience ?? sessionID
}

/** The models that a session may be found on later without its user having picked another. */
export function selectionsOf(sessionID: string): string[] {
  const { assignment, selected } = slotOf(sessionID)
  if (!assignment || !selected) return []
  return [selected, ...assignment.choice.candidates.entries.map(({ model }) => model)]
}

export function subjectOf({ demand, task }: Assignment): string {
  return task ? `${demand.agent} (${task.id})` : demand.agent
}
