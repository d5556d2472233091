import type { Settings } from "../config/load.ts"
import { HOST_AGENTS, suggestName } from "../config/names.ts"
import { isShippedAgent } from "../config/shipped-agents.ts"
import { loadAgents } from "../prompt/agents.ts"
import type { Feature } from "./feature.ts"

/**
 * All that is wrong with the config. Names are checked here because the config's reader cannot import what they name.
 * `hostAgents` is called only when an agent is not otherwise known.
 */
export async function configWarnings(
  settings: Settings,
  features: Feature[],
  hostAgents: () => Promise<string[]>,
): Promise<string[]> {
  const hooks = features.flatMap((feature) => feature.hooks ?? [])
  const known = {
    agent: await knownAgents(settings, hostAgents),
    hook: hooks.map((hook) => hook.name),
    tool: features.flatMap((feature) => feature.tools ?? []).map((tool) => tool.name),
    mcp: ["context7"],
  }
  const aboutNames = settings.references.flatMap(({ kind, name, where }) => {
    if (kind === "hook" && hooks.some((hook) => hook.name === name && hook.essential)) {
      return `${where}: the hook "${name}" holds a limit and stays on.`
    }
    if (kind === "model" || where.endsWith("fragments.*") || known[kind].includes(name)) return []
    const toDefine = where.endsWith(`agents.${name}`) ? ' To define a new agent, give it a "prompt".' : ""
    return `${where}: there is no ${kind} "${name}". ${suggestName(name, known[kind])}${toDefine}`
  })
  return [...new Set([...settings.warnings, ...aboutNames, ...settingsWithoutEffect(settings)])]
}

/** These keys go into an agent as the plugin registers it, and it registers only its own. */
function settingsWithoutEffect({ config, definedAgents, references }: Settings): string[] {
  return Object.entries(config.agents)
    .filter(([name]) => !isShippedAgent(name) && !definedAgents.includes(name))
    .flatMap(([name, agent]) => {
      const where = references.find((used) => used.name === name && /\bagents\.[^.]+$/.test(used.where))?.where
      return (["permission", "mode", "description"] as const)
        .filter((key) => Object.keys(agent[key] ?? {}).length > 0)
        .map(
          (key) =>
            `${where ?? `agents.${name}`}.${key} is ignored: this plugin does not define that agent. Set it in opencode.json.`,
        )
    })
}

/** When OpenCode gives no list, any of these may be one of its agents. */
export function namedAgents({ references }: Settings): string[] {
  return references.filter(({ kind }) => kind === "agent").map(({ name }) => name)
}

async function knownAgents(settings: Settings, hostAgents: () => Promise<string[]>): Promise<string[]> {
  const named = namedAgents(settings)
  const certain = [...HOST_AGENTS, ...settings.definedAgents, ...named.filter(isShippedAgent)]
  if (named.every((name) => certain.includes(name))) return certain
  const ours = loadAgents({ ...settings.config, disabled_agents: [] }).map((agent) => agent.name)
  return [...ours, ...certain, ...(await hostAgents())]
}
