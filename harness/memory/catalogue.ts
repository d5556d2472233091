import { splitModel } from "../../src/host/model-ref.ts"
import type { Offer } from "../../src/host/offer.ts"
import type { ModelInfo } from "../../src/host/port.ts"
import { layerRules } from "../../src/host/rule-layers.ts"
import { READ_GUARDS, toRules } from "../../src/host/rules.ts"
import type { Instance } from "./state.ts"

const HOST_RULES = [...toRules({ "*": "allow", external_directory: "ask" }), ...READ_GUARDS]

const BUILT_IN: Record<string, any> = {
  build: { mode: "primary" },
  plan: { mode: "primary", permission: { edit: "deny" } },
  general: { mode: "subagent" },
}

/** The host's own agents, the plugin's and the user's, each laid over the one before. */
export function listAgents(config: any, offer: Offer): Instance["agents"] {
  const users = config.agent ?? {}
  const names = new Set([...Object.keys(BUILT_IN), ...offer.agents.map(({ name }) => name), ...Object.keys(users)])
  return [...names]
    .filter((name) => !users[name]?.disable)
    .map((name) => {
      const ours = offer.agents.find((agent) => agent.name === name)
      const entry = { ...BUILT_IN[name], ...ours, ...users[name] }
      const rules = layerRules({
        host: HOST_RULES,
        defaults: offer.defaultRules,
        builtIn: toRules(BUILT_IN[name]?.permission),
        user: toRules(config.permission),
        ours: ours?.rules,
        userForAgent: toRules(users[name]?.permission),
      })
      const { description = "", prompt = "You are a coding agent.", mode = "all", model, variant } = entry
      const hidden = entry.hidden ?? offer.demotedAgents.includes(name)
      return { name, description, prompt, mode, hidden, rules, model: model && { model, variant } }
    })
}

export function defaultsOf(config: any, offer: Offer): { agent: string; model: string } {
  return { agent: config.default_agent ?? offer.defaultAgent ?? "build", model: config.model }
}

export function listModels(config: any): ModelInfo[] {
  return Object.entries<any>(config.provider).flatMap(([provider, { npm, models }]) =>
    Object.entries<any>(models).map(([name, { variants = {}, limit, tool_call, reasoning, cost }]) => ({
      id: `${provider}/${name}`,
      adapter: npm,
      variants: Object.keys(variants).filter((variant) => !variants[variant].disabled),
      context: limit.context,
      inputs: ["text"],
      tools: tool_call,
      reasoning,
      cost,
    })),
  )
}

/** A model's entry in the config, with its provider's address and key. */
export function modelEntry(config: any, model: string): any {
  const { providerID, modelID } = splitModel(model)
  const provider = config.provider[providerID]
  if (!provider?.models[modelID]) throw new Error(`There is no model ${model}`)
  return { ...provider.options, ...provider.models[modelID], id: modelID }
}
