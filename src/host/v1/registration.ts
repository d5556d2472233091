import { splitModel } from "../model-ref.ts"
import type { Offer } from "../offer.ts"
import type { Rule } from "../port.ts"
import { VIRTUAL_URL } from "./catalogue.ts"
import { HOST_GUARDS, stillAsking, toConfig, toRules, withinLimits } from "./permissions.ts"

/** Adds the offer to the host's config in memory. Whatever the user set there wins. */
export function registerAgents(config: any, offer: Offer): void {
  const configOf = (rules: Rule[]): object => toConfig(stillAsking(rules, offer.defaultRules))
  const userRules = toRules(config.permission)
  config.permission = configOf([...offer.defaultRules, ...userRules])
  config.agent ??= {}
  for (const agent of Object.values<any>(config.agent)) agent.permission = configOf(toRules(agent.permission))
  for (const { name, description, prompt, mode, rules } of offer.agents) {
    const user = config.agent[name]
    const own = withinLimits([...inheritedGaps(name, offer), ...rules], [...HOST_GUARDS, ...userRules])
    const permission = configOf([...own, ...toRules(user?.permission)])
    config.agent[name] = { description, prompt, mode, ...user, permission }
  }

  const { disable, hidden, mode } = config.agent[offer.defaultAgent ?? ""] ?? {}
  if (!disable && !hidden && mode !== "subagent") config.default_agent ??= offer.defaultAgent
  for (const name of offer.demotedAgents.filter((name) => name !== config.default_agent)) {
    config.agent[name] = { mode: "subagent", hidden: true, ...config.agent[name] }
  }
}

/** Our explore is laid over the host's, which denies every tool it does not know. */
function inheritedGaps(agent: string, offer: Offer): Rule[] {
  return agent === "explore" ? offer.tools.map(({ name }) => ({ permission: name, pattern: "*", action: "allow" })) : []
}

export function registerVirtualModels(config: any, offer: Offer): void {
  for (const { id, name } of offer.virtualModels) {
    const { providerID, modelID } = splitModel(id)
    config.provider ??= {}
    config.provider[providerID] ??= { npm: "@ai-sdk/openai-compatible", options: { baseURL: VIRTUAL_URL }, models: {} }
    const provider = config.provider[providerID]
    if (provider.options?.baseURL === VIRTUAL_URL) provider.models[modelID] = { name, tool_call: true }
    if (config.enabled_providers?.includes(providerID) === false) config.enabled_providers.push(providerID)
  }
}
