import type { Config } from "@opencode-ai/plugin"
import { isInWorkspace } from "../../base/project.ts"
import { splitModel } from "../model-ref.ts"
import type { Offer } from "../offer.ts"
import type { Rule } from "../port.ts"
import { layerRules } from "../rule-layers.ts"
import { READ_GUARDS, toRules, withHome } from "../rules.ts"
import { wrapperFor } from "../shell-wrapper.ts"
import { earlierPicks, VIRTUAL_URL } from "./catalogue.ts"
import { toConfig } from "./permissions.ts"

/** Adds the offer to the host's config in memory. Whatever the user set there wins. */
export function registerAgents(config: any, offer: Offer): void {
  const common = { defaults: offer.defaultRules, user: toRules(config.permission).map(withHome) }
  config.permission = toConfig(layerRules({ ...common, host: [], userForAgent: [] }))
  config.agent ??= {}
  for (const { name, description, prompt, mode } of offer.agents) {
    config.agent[name] = { description, prompt, mode, ...config.agent[name] }
  }
  for (const [name, agent] of Object.entries<any>(config.agent)) {
    const ours = offer.agents.find((offered) => offered.name === name)?.rules
    const own = {
      userForAgent: toRules(agent.permission).map(withHome),
      ours: ours && [...inheritedGaps(name, offer), ...ours],
    }
    // These follow the host's rules for the agent, where a guard would lift a built-in agent's denial of `read`.
    agent.permission = toConfig(layerRules({ ...common, ...own, host: ours ? READ_GUARDS : [] }))
  }

  const { disable, hidden, mode } = config.agent[offer.defaultAgent ?? ""] ?? {}
  if (!disable && !hidden && mode !== "subagent") config.default_agent ??= offer.defaultAgent
  for (const name of offer.demotedAgents.filter((name) => name !== config.default_agent)) {
    config.agent[name] = { mode: "subagent", hidden: true, ...config.agent[name] }
  }
}

/** Our explore is laid over the host's, which denies every tool it does not know. */
function inheritedGaps(agent: string, offer: Offer): Rule[] {
  if (agent !== "explore") return []
  const unruled = offer.tools.filter(({ name }) => !offer.defaultRules.some(({ permission }) => permission === name))
  return unruled.map(({ name }) => ({ permission: name, pattern: "*", action: "allow" }))
}

/** The host takes its shell from the config, once. The tool has no use for fish or nu, and takes the system's. */
export async function registerShell(config: Config & { shell?: string }, directory: string): Promise<void> {
  if (process.platform === "win32" || !isInWorkspace(directory)) return
  const chosen = Bun.which(config.shell || process.env.SHELL || "")
  const usual = process.platform === "darwin" ? "/bin/zsh" : (Bun.which("bash") ?? "/bin/sh")
  config.shell = await wrapperFor(chosen && !/\/(fish|nu)$/.test(chosen) ? chosen : usual)
}

export async function registerVirtualModels(config: any, offer: Offer): Promise<void> {
  // With no model named or picked, the host takes one from the first provider in its config, which would be ours.
  const hasDefault = config.model || (await earlierPicks()).length > 0 || Object.keys(config.provider ?? {}).length > 0
  for (const { id, name } of offer.virtualModels.filter(({ optional }) => hasDefault || !optional)) {
    const { providerID, modelID } = splitModel(id)
    config.provider ??= {}
    config.provider[providerID] ??= { npm: "@ai-sdk/openai-compatible", options: { baseURL: VIRTUAL_URL }, models: {} }
    const provider = config.provider[providerID]
    if (provider.options?.baseURL === VIRTUAL_URL) provider.models[modelID] = { name, tool_call: true }
    if (config.enabled_providers?.includes(providerID) === false) config.enabled_providers.push(providerID)
  }
}
