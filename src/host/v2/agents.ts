import type { Offer } from "../offer.ts"
import type { Rule } from "../port.ts"
import { layerRules } from "../rule-layers.ts"
import type { Context } from "./context.ts"
import { type HostRule, hostRule, portRule } from "./names.ts"

/** An agent that the user has no rules for, so that what the config adds to it is their rules for all agents. */
const BLANK = "opencode-ultra-blank"

/** What the first pass saw of each agent, before the host applied the user's config. */
type Seen = Map<string, { builtIn: Rule[]; ruleCount: number }>

/**
 * The host applies the user's config after every plugin, which lets their prompt, mode and default agent win. But our
 * rules have to be placed knowing theirs, so the function returned adds a second pass that comes after it.
 */
export async function registerAgents(ctx: Context, offer: Offer): Promise<() => Promise<unknown>> {
  const seen: Seen = new Map()
  await ctx.agent.transform((agents: any) => defineAgents(agents, offer, seen))
  return () => ctx.agent.transform((agents: any) => orderRules(agents, offer, seen))
}

function defineAgents(agents: any, offer: Offer, seen: Seen): void {
  agents.update(BLANK, hide)
  const host = agents.get(BLANK).permissions.map(portRule)
  // An offer for an agent that exists keeps that agent's rules: Plan with another prompt must still not edit.
  const builtIn = new Map<string, Rule[]>(
    agents.list().map(({ id, permissions }: any) => [id, permissions.slice(host.length).map(portRule)]),
  )
  const common = { host, defaults: offer.defaultRules, user: [], userForAgent: [] }
  for (const { name, description, prompt, mode, rules } of offer.agents) {
    const layered = layerRules({ ...common, builtIn: builtIn.get(name), ours: rules })
    const permissions = layered.map(hostRule)
    agents.update(name, (agent: any) => Object.assign(agent, { description, system: prompt, mode, permissions }))
  }
  for (const name of offer.demotedAgents) if (agents.get(name)) agents.update(name, hide)
  if (offer.defaultAgent) agents.default(offer.defaultAgent)
  seen.clear()
  for (const { id, permissions } of agents.list()) {
    seen.set(id, { builtIn: builtIn.get(id) ?? [], ruleCount: permissions.length })
  }
}

function hide(agent: any): void {
  Object.assign(agent, { mode: "subagent", hidden: true })
}

function orderRules(agents: any, offer: Offer, seen: Seen): void {
  const blank: HostRule[] = agents.get(BLANK).permissions
  const hostCount = seen.get(BLANK)?.ruleCount ?? 0
  const forAll = blank.slice(hostCount)
  agents.remove(BLANK)
  for (const { id, permissions } of agents.list() as { id: string; permissions: HostRule[] }[]) {
    const ours = offer.agents.find(({ name }) => name === id)?.rules
    const added = permissions.slice(seen.get(id)?.ruleCount ?? hostCount)
    const differing = added.findIndex((rule, index) => !Bun.deepEquals(rule, forAll[index]))
    const shared = differing < 0 ? added.length : differing
    const rules = layerRules({
      host: (ours ? blank : permissions).slice(0, hostCount).map(portRule),
      defaults: offer.defaultRules,
      builtIn: seen.get(id)?.builtIn,
      user: added.slice(0, shared).map(portRule),
      ours,
      userForAgent: added.slice(shared).map(portRule),
    })
    agents.update(id, (agent: any) => Object.assign(agent, { permissions: rules.map(hostRule) }))
  }
}
