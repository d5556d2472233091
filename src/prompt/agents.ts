import { readdirSync } from "node:fs"
import { basename, join } from "node:path"
import { overflowFolder } from "../base/overflow.ts"
import { packagePath } from "../base/paths.ts"
import type { Config } from "../config/schema.ts"
import { type AgentFile, readShippedAgent } from "../config/shipped-agents.ts"
import type { AgentOffer } from "../host/offer.ts"
import type { Rule } from "../host/port.ts"
import { READ_GUARDS, toRules, withHome } from "../host/rules.ts"

export type Agent = AgentOffer & Pick<AgentFile, "tier">

export const HISTORY_COMMANDS = ["status", "diff", "log", "show", "blame", "ls-files"]

type Role = Pick<AgentFile, "description" | "mode">

const USERS_OWN: Role = { description: "Defined by the user", mode: "all" }
/** A new prompt for one of the host's agents does not change what that agent is for. */
const HOST_ROLES = new Map<string, Role>([
  ["build", { description: "Works with all tools", mode: "primary" }],
  ["plan", { description: "Plans without editing", mode: "primary" }],
  ["general", { description: "Does general tasks of several steps", mode: "subagent" }],
])

let shipped: AgentFile[] | undefined

/** Every request asks, and a config stays the same object until it changes. */
const agentsByConfig = new WeakMap<Config, Agent[]>()
const promptsIssued = new Map<string, Set<string>>()

export function shippedAgents(): AgentFile[] {
  shipped ??= readdirSync(packagePath("agents"))
    .filter((file) => file.endsWith(".md"))
    .sort()
    .map((file) => readShippedAgent(basename(file, ".md")))
  return shipped
}

/** The shipped agents with the user's changes, and the user's own, without the disabled ones. */
export function loadAgents(config: Config): Agent[] {
  const known = agentsByConfig.get(config)
  if (known) return known
  const files = new Map(shippedAgents().map((file) => [file.name, file]))
  for (const [name, { prompt }] of Object.entries(config.agents)) {
    if (prompt && !files.has(name)) files.set(name, { name, prompt, ...(HOST_ROLES.get(name) ?? USERS_OWN) })
  }
  const agents = [...files.values()]
    .filter((file) => !config.disabled_agents.includes(file.name))
    .map((file) => configure(file, config))
  for (const { name, prompt } of agents)
    promptsIssued.set(name, (promptsIssued.get(name) ?? new Set<string>()).add(prompt))
  agentsByConfig.set(config, agents)
  return agents
}

/** Every prompt this agent has had, longest first. The host keeps the one from start-up, whatever the profile is now. */
export function knownPrompts(name: string): string[] {
  return [...(promptsIssued.get(name) ?? [])].sort((a, b) => b.length - a.length)
}

function configure(file: AgentFile, config: Config): Agent {
  const settings = config.agents[file.name] ?? {}
  const own = toRules(file.permission).filter(
    // Without spawn_agent, the host's task tool is the only way left to delegate.
    (rule) => !(file.mode === "primary" && rule.permission === "task" && config.disabled_tools.includes("spawn_agent")),
  )
  return {
    name: file.name,
    description: settings.description ?? file.description,
    prompt: `${(settings.prompt || file.prompt).trim()}\n\n${settings.prompt_append?.trim() ?? ""}`.trim(),
    mode: settings.mode ?? file.mode ?? "subagent",
    tier: file.tier,
    rules: [...(file.readOnly ? readOnlyRules(file) : []), ...own, ...toRules(settings.permission).map(withHome)],
  }
}

/** An allowlist, because a tool from an MCP server or another plugin may write. */
function readOnlyRules(file: AgentFile): Rule[] {
  const history = Object.fromEntries(HISTORY_COMMANDS.map((command) => [`git ${command} *`, "allow" as const]))
  const others = toRules({
    external_directory: { "*": "ask", [join(overflowFolder(), "*")]: "allow" },
    doom_loop: "ask",
    grep: "allow",
    glob: "allow",
    lsp: "allow",
    skill: "allow",
    batch_read: "allow",
    adaptive_escalate: "allow",
    ...(file.readsHistory && { bash: history }),
  })
  // The catch-all also covers the host's own guards, so they are stated again.
  return [...toRules({ "*": "deny", read: "allow" }), ...READ_GUARDS, ...others]
}
