import type { Config } from "../config/schema.ts"
import type { AgentOffer } from "../host/offer.ts"

export type Tier = "quick" | "standard" | "advanced"

export type Agent = AgentOffer & { tier?: Tier }

/** The shipped agents with the user's changes, and the user's own, without the disabled ones. */
export function loadAgents(_config: Config): Agent[] {
  return []
}
