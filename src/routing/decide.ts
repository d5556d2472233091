import type { App } from "../app.ts"
import type { ModelChoice } from "../host/port.ts"
import { loadAgents } from "../prompt/agents.ts"
import type { Demand, Needs } from "./candidates.ts"
import { spentModels } from "./capacity.ts"
import { claimRequest, currentOutages } from "./health.ts"
import { type Route, route, type World } from "./route.ts"
import { isAdaptive, usesTiers } from "./tiers.ts"

const CHARACTERS_PER_TOKEN = 4

const rejected: NonNullable<World["rejected"]> = new Map()

export function noteRejected({ model, variant }: ModelChoice): void {
  rejected.set(model, [...(rejected.get(model) ?? []), variant])
}

export async function currentWorld(app: App): Promise<World> {
  const models = (await app.host.models()).filter(({ id }) => !isAdaptive(id))
  return { config: app.config(), models, outages: currentOutages(), spent: spentModels(), rejected }
}

/**
 * Routes work that is about to send a request. If its model's breaker is open, this work becomes the probe.
 * `boundTo` is the model of a request that can go nowhere else, and so can probe no other.
 */
export async function decide(app: App, demand: Demand, boundTo?: string): Promise<Route> {
  for (;;) {
    const found = route(demand, await currentWorld(app))
    if (found.kind !== "ready" || (boundTo && boundTo !== found.model.model)) return found
    // Losing the race for a probe shows as an outage on the next pass.
    if (claimRequest(found.model.model)) return found
  }
}

/** What the host and the shipped agents say about an agent. */
export async function agentFacts(
  app: App,
  agent: string,
): Promise<Pick<Demand, "agent" | "hostModel" | "shippedTier">> {
  const config = app.config()
  const hostModel = (await app.host.agents()).find(({ name }) => name === agent)?.model
  const shippedTier = usesTiers(config) ? loadAgents(config).find(({ name }) => name === agent)?.tier : undefined
  return { agent, hostModel: isAdaptive(hostModel?.model) ? undefined : hostModel, shippedTier }
}

export function needsOf(agent: string, text: string, attachments: string[] = []): Needs {
  const kinds = attachments.flatMap((type) => /^(?:image|audio|video)|pdf$/.exec(type)?.[0] ?? [])
  if (agent === "multimodal-looker") kinds.push("image")
  return { tokens: estimateTokens(text), inputs: [...new Set(kinds)], tools: true }
}

/** Base64 attachments are left out: they cost far fewer tokens than their length suggests. */
export function estimateTokens(text: string): number {
  const encoded = text.match(/[\w+/]{1000,}/g)?.reduce((total, run) => total + run.length, 0) ?? 0
  return Math.ceil((text.length - encoded) / CHARACTERS_PER_TOKEN)
}
