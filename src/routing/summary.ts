import { waitingWork } from "./parking.ts"
import { choicesOf } from "./session-choices.ts"
import type { Tier } from "./tiers.ts"

export type RoutingSummary = {
  /** Present when routing chose the session's model. */
  model?: string
  tier?: Tier
  /** Waiting goes on inside the turn. Parked work wakes by itself, and held work on `/adaptive resume`. */
  pause?: { kind: "waiting" | "parked" | "held"; until: number }
}

/** A session's tier and countdown. It reads only the journal, so any process can call it. */
export function routingSummary(sessionID: string, now = Date.now()): RoutingSummary {
  const { routed, waitingUntil = 0 } = choicesOf(sessionID)
  const [parked] = waitingWork(sessionID).sort((a, b) => a.until - b.until)
  if (parked) return { ...routed, pause: { kind: parked.state === "held" ? "held" : "parked", until: parked.until } }
  return waitingUntil > now ? { ...routed, pause: { kind: "waiting", until: waitingUntil } } : { ...routed }
}
