import type { Offer } from "../offer.ts"
import { layerRules } from "../rule-layers.ts"
import type { Context } from "./context.ts"
import { type HostRule, hostRule, portRule } from "./names.ts"

/** An agent that the user has no rules for, so that what the config adds to it is their rules for all agents. */
const BLANK = "opencode-ultra-blank"

/** How many rules each agent had before the host applied the user's config. */
type RuleCounts = Map<string, number>

/**
 * The host applies the user's config after every plugin, which lets their prompt, mode and default agent win. But our
 * rules have to be placed knowing theirs, so the function returned adds a second pass that comes after it.
 */
export async function registerAgents(ctx: Context, offer: Offer): Promise<() => Promise<unknown>> {
  const counts: RuleCounts = new Map()
  await ctx.agent.transform((agents: any) => defineAgents(agents, offer, counts))
  return () => ctx.agent.transform((agents: any) => orderRules(agents, offer, counts))
}

function defineAgents(agents: any, offer: Offer, counts: RuleCounts): void {
  agents.update(BLANK, hide)
  const host = agents.get(BLANK).permissions.map(portRule)
  for (const { name, description, prompt, mode, rules } of offer.agents) {
    const layered = layerRules({ host, defaults: offer.defaultRules, user: [], ours: rules, userForAgent: [] })
    const permissions = layered.map(hostRule)
    agents.update(name, (agent: any) => Object.assign(agent, { description, system: prompt, mode, permissions }))
  }
  for (const name of offer.demotedAgents) if (agents.get(name)) agents.update(name, hide)
  if (offer.defaultAgent) agents.default(offer.defaultAgent)
  counts.clear()
  for (const { id, permissions } of agents.list()) counts.set(id, permissions.length)
}

function hide(agent: any): void {
  Object.assign(agent, { mode: "subagent", hidden: true })
}

function orderRules(agents: any, offer: Offer, counts: RuleCounts): void {
  const blank: HostRule[] = agents.get(BLANK).permissions
  const hostCount = counts.get(BLANK) ?? 0
  const forAll = blank.slice(hostCount)
  agents.remove(BLANK)
  for (const { id, permissions } of agents.list() as { id: string; permissions: HostRule[] }[]) {
    const ours = offer.agents.find(({ name }) => name === id)?.rules
    const added = permissions.slice(counts.get(id) ?? hostCount)
    const differing = added.findIndex((rule, index) => !Bun.deepEquals(rule, forAll[index]))
    const shared = differing < 0 ? added.length : differing
    const rules = layerRules({
      host: (ours ? blank : permissions).slice(0, hostCount).map(portRule),
      defaults: offer.defaultRules,
      builtIn: ours ? [] : permissions.slice(hostCount, counts.get(id) ?? hostCount).map(portRule),
      user: added.slice(0, shared).map(portRule),
      ours,
      userForAgent: added.slice(shared).map(portRule),
    })
    agents.update(id, (agent: any) => Object.assign(agent, { permissions: rules.map(hostRule) }))
  }
}
