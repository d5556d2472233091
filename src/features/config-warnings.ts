import { existsSync } from "node:fs"
import type { Stranger } from "../config/layer.ts"
import type { Settings } from "../config/load.ts"
import { HOST_AGENTS, suggestName } from "../config/names.ts"
import { isShippedAgent } from "../config/shipped-agents.ts"
import type { Rule } from "../host/port.ts"
import { actionFor, matches } from "../host/rules.ts"
import { loadAgents } from "../prompt/agents.ts"
import { missingFile } from "../prompt/file-sections.ts"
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
  const strangers = [...settings.strangers]
  const aboutNames = settings.references.flatMap(({ kind, name, where }) => {
    if (kind === "hook" && hooks.some((hook) => hook.name === name && hook.essential)) {
      return `${where}: the hook "${name}" holds a limit and stays on.`
    }
    if (kind === "model" || where.endsWith("fragments.*") || known[kind].includes(name)) return []
    const toDefine = where.endsWith(`agents.${name}`) ? ' To define a new agent, give it a "prompt".' : ""
    const hint = suggestName(name, known[kind])
    const warning = `${where}: there is no ${kind} "${name}".${hint && ` ${hint}`}${toDefine}`
    if (!hint) strangers.push({ where, warning })
    return warning
  })
  const withoutEffect = settingsWithoutEffect(settings)
  strangers.push(...withoutEffect)
  const all = new Set([
    ...settings.warnings,
    ...aboutNames,
    ...withoutEffect.map(({ warning }) => warning),
    ...missingFragments(settings),
    ...idleWriters(settings),
  ])
  if (strangers.length === 0) return [...all]
  const { foldForeignWarnings } = await import("../config/oh-my-opencode.ts")
  return foldForeignWarnings([...all], strangers, settings.files)
}

function missingFragments({ config }: Settings): string[] {
  return Object.values(config.fragments)
    .flat()
    .filter((path) => !existsSync(path))
    .map(missingFile)
}

/** The shipped agents that edit, and that the config has stopped from doing so. */
function idleWriters({ config, origins }: Settings): string[] {
  const changed = loadAgents(config).filter(({ name }) => config.agents[name]?.permission && isShippedAgent(name))
  if (changed.length === 0) return []
  const shipped = loadAgents({ ...config, agents: {} })
  return changed
    .filter(
      ({ name, rules }) => !editsAnything(rules) && editsAnything(shipped.find((a) => a.name === name)?.rules ?? []),
    )
    .map(({ name, mode }) => {
      const key = `agents.${name}.permission`
      const file = [...origins].findLast(([path]) => path.startsWith(key))?.[1].file
      const children = mode === "subagent" ? "" : ", nor can any agent that it starts"
      return `${file ? `${file}: ` : ""}${key} denies "edit", so ${name} cannot change files${children}.`
    })
}

function editsAnything(rules: Rule[]): boolean {
  const patterns = ["*", ...rules.filter(({ permission }) => matches(permission, "edit")).map(({ pattern }) => pattern)]
  return patterns.some((pattern) => actionFor(rules, "edit", pattern) !== "deny")
}

/** These keys go into an agent as the plugin registers it, and it registers only its own. */
function settingsWithoutEffect({ config, definedAgents, references }: Settings): Stranger[] {
  return Object.entries(config.agents)
    .filter(([name]) => !isShippedAgent(name) && !definedAgents.includes(name))
    .flatMap(([name, agent]) => {
      const where = references.find((used) => used.name === name && /\bagents\.[^.]+$/.test(used.where))?.where
      return (["permission", "mode", "description"] as const)
        .filter((key) => Object.keys(agent[key] ?? {}).length > 0)
        .map((key) => `${where ?? `agents.${name}`}.${key}`)
        .map((key) => ({
          where: key,
          warning: `${key} is ignored: this plugin does not define that agent. Set it in opencode.json.`,
        }))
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
