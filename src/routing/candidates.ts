import type { Config } from "../config/schema.ts"
import type { ModelChoice } from "../host/port.ts"
import type { Effort } from "./effort.ts"
import { isTier, TIERS, type Tier, tierAbove } from "./tiers.ts"

export type Needs = {
  tokens: number
  inputs: string[]
  tools: boolean
  /** Models whose provider has said that it will never take a request of this size. */
  tooLargeFor?: string[]
}

/** Everything that is known about a piece of work. It holds no prompt text, so no keyword can choose a model. */
export type Demand = {
  agent: string
  /** How much of the config applies: all of it, only `agents.NAME`, or none because the user picked the model. */
  scope: "tiers" | "agent" | "picked"
  /** The user's own session, where a variant they selected beats a configured one. */
  isOwn?: boolean
  model?: string
  category?: string
  /** The tier that a user's session asked for. */
  tier?: { name: Tier; pinned: boolean }
  /** The model that the host's config gives the agent. */
  hostModel?: ModelChoice
  shippedTier?: Tier
  /** The parent's model, or the session's own. */
  inherited?: ModelChoice
  escalated?: boolean
  /** The model the work is on, which it leaves only when it must. */
  keep?: string
  /** Models that come after the other candidates, such as the writer's for a review. */
  avoid?: string[]
  needs: Needs
  effort?: Effort
}

export type Candidates = {
  /** In order of preference. */
  entries: ModelChoice[]
  /** The setting that gave them. */
  source: string
  tier?: Tier
  pinned?: boolean
  /** The first entry is the inherited model. */
  inherits?: boolean
}

type Entry = string | ModelChoice

export function unknownCategory(category: string | undefined, config: Config): string | undefined {
  if (!category || isTier(category) || Object.hasOwn(config.categories, category)) return undefined
  const known = new Set([...TIERS, ...Object.keys(config.categories)])
  return `There is no category "${category}". Leave it out, or use one of: ${[...known].join(", ")}`
}

/** The models that may do the work, before fit and health are considered. */
export function candidatesFor(demand: Demand, config: Config): Candidates {
  if (demand.scope === "picked") return inherit(demand)
  const first = pinned(demand, config) ?? requested(demand, config) ?? agentsOwn(demand, config)
  const above = demand.escalated && first.tier && tierAbove(first.tier)
  return (above && ofTier(above, `escalated from ${first.tier}`, demand, config)) || first
}

function pinned(demand: Demand, config: Config): Candidates | undefined {
  const { pin, mode } = config.routing
  if (!pin || mode === "off" || demand.scope !== "tiers") return undefined
  const found = isTier(pin) ? ofTier(pin, "routing.pin", demand, config) : listed([pin], "routing.pin")
  return found && { ...found, pinned: true }
}

function requested(demand: Demand, config: Config): Candidates | undefined {
  if (demand.model) return { entries: [{ model: demand.model }], source: "the task's model", pinned: true }
  if (demand.tier) {
    const found = ofTier(demand.tier.name, demand.tier.pinned ? "your choice" : "adaptive_tier", demand, config)
    return found && { ...found, pinned: demand.tier.pinned }
  }
  if (!demand.category) return undefined
  const { model, variant, models = [] } = config.categories[demand.category] ?? {}
  const own = listed([...(model ? [{ model, variant }] : []), ...models], `categories.${demand.category}`)
  return own ?? (isTier(demand.category) ? ofTier(demand.category, "the task's category", demand, config) : undefined)
}

function agentsOwn(demand: Demand, config: Config): Candidates {
  const { model, variant, fallback_models: spares = [] } = config.agents[demand.agent] ?? {}
  const first =
    listed(model ? [{ model, variant }] : [], `agents.${demand.agent}.model`) ??
    listed(demand.hostModel ? [demand.hostModel] : [], `${demand.agent}'s model in OpenCode's config`) ??
    agentsTier(demand, config) ??
    inherit(demand)
  return { ...first, entries: [...first.entries, ...spares.map(toChoice)] }
}

function agentsTier(demand: Demand, config: Config): Candidates | undefined {
  // Work that named a tier with no models inherits; it does not slide into the agent's tier.
  if (demand.tier || isTier(demand.category)) return undefined
  const assigned = config.routing.agentTiers[demand.agent]
  if (isTier(assigned)) return ofTier(assigned, `routing.agentTiers.${demand.agent}`, demand, config)
  return demand.shippedTier && ofTier(demand.shippedTier, `${demand.agent}'s tier`, demand, config)
}

function ofTier(tier: Tier, why: string, demand: Demand, { routing }: Config): Candidates | undefined {
  if (routing.mode === "off" || demand.scope !== "tiers") return undefined
  const found = listed(routing.tiers[tier], `tier ${tier} (${why})`)
  return found && { ...found, tier }
}

function inherit({ inherited }: Demand): Candidates {
  return { entries: inherited ? [inherited] : [], source: "the session's model", inherits: inherited !== undefined }
}

function listed(entries: Entry[], source: string): Candidates | undefined {
  return entries.length > 0 ? { entries: entries.map(toChoice), source } : undefined
}

export function toChoice(entry: Entry): ModelChoice {
  return typeof entry === "string" ? { model: entry } : entry
}
