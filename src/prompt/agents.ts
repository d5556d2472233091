import { readdirSync, readFileSync } from "node:fs"
import { basename, join } from "node:path"
import { overflowFolder } from "../base/overflow.ts"
import { packagePath } from "../base/paths.ts"
import type { Config } from "../config/schema.ts"
import type { AgentOffer } from "../host/offer.ts"
import type { Rule } from "../host/port.ts"

type Tier = "quick" | "standard" | "advanced"

export type Agent = AgentOffer & {
  tier?: Tier
  /** Its shell takes only the git commands that read. */
  readsHistory?: boolean
}

type Settings = Config["agents"][string]
type Permissions = NonNullable<Settings["permission"]>

type AgentFile = Pick<Agent, "name" | "description" | "prompt" | "tier" | "readsHistory"> & {
  mode?: Agent["mode"]
  /** Starts from the tools that only read, instead of from every tool. */
  readOnly?: boolean
  permission?: Permissions
}

export const HISTORY_COMMANDS = ["status", "diff", "log", "show", "blame", "ls-files"]

let shipped: AgentFile[] | undefined

const promptsIssued = new Map<string, Set<string>>()

/** The shipped agents with the user's changes, and the user's own, without the disabled ones. */
export function loadAgents(config: Config): Agent[] {
  shipped ??= readdirSync(packagePath("agents"))
    .filter((file) => file.endsWith(".md"))
    .sort()
    .map(readAgentFile)
  const files = new Map(shipped.map((file) => [file.name, file]))
  for (const [name, { prompt }] of Object.entries(config.agents)) {
    if (prompt && !files.has(name)) files.set(name, { name, prompt, description: "Defined by the user", mode: "all" })
  }
  const agents = [...files.values()]
    .filter((file) => !config.disabled_agents.includes(file.name))
    .map((file) => configure(file, config))
  for (const { name, prompt } of agents)
    promptsIssued.set(name, (promptsIssued.get(name) ?? new Set<string>()).add(prompt))
  return agents
}

/** Every prompt this agent has had, longest first. The host keeps the one from start-up, whatever the profile is now. */
export function knownPrompts(name: string): string[] {
  return [...(promptsIssued.get(name) ?? [])].sort((a, b) => b.length - a.length)
}

function readAgentFile(file: string): AgentFile {
  const parts = /^---\r?\n(.*?)\n---\r?\n(.*)$/s.exec(readFileSync(packagePath("agents", file), "utf8"))
  if (!parts?.[1] || !parts[2]) throw new Error(`agents/${file} needs front matter and a prompt`)
  return { ...(Bun.YAML.parse(parts[1]) as AgentFile), name: basename(file, ".md"), prompt: parts[2] }
}

function configure(file: AgentFile, config: Config): Agent {
  const settings: Settings = config.agents[file.name] ?? {}
  const own = toRules(file.permission).filter(
    // Without spawn_agent, the host's task tool is the only way left to delegate.
    (rule) => !(file.mode === "primary" && rule.permission === "task" && config.disabled_tools.includes("spawn_agent")),
  )
  const overrides = toRules(settings.permission)
  // A denial must not lift the restriction, because a repository's config may add one.
  const grantsShell = overrides.some(({ permission, action }) => permission === "bash" && action !== "deny")
  return {
    name: file.name,
    description: settings.description ?? file.description,
    prompt: `${(settings.prompt || file.prompt).trim()}\n\n${settings.prompt_append?.trim() ?? ""}`.trim(),
    mode: settings.mode ?? file.mode ?? "subagent",
    tier: file.tier,
    readsHistory: file.readsHistory && !grantsShell,
    rules: [...(file.readOnly ? readOnlyRules(file) : []), ...own, ...overrides],
  }
}

/** An allowlist, because a tool from an MCP server or another plugin may write. */
function readOnlyRules(file: AgentFile): Rule[] {
  const history = Object.fromEntries(HISTORY_COMMANDS.map((command) => [`git ${command} *`, "allow" as const]))
  return toRules({
    "*": "deny",
    // The catch-all also covers the host's own guards, so they are stated again.
    read: { "*": "allow", "*.env": "ask", "*.env.*": "ask", "*.env.example": "allow" },
    external_directory: { "*": "ask", [join(overflowFolder(), "*")]: "allow" },
    doom_loop: "ask",
    grep: "allow",
    glob: "allow",
    batch_read: "allow",
    adaptive_escalate: "allow",
    ...(file.readsHistory && { bash: history }),
  })
}

function toRules(permissions: Permissions = {}): Rule[] {
  return Object.entries(permissions).flatMap(([permission, value]) =>
    Object.entries(typeof value === "string" ? { "*": value } : value).map(([pattern, action]) => ({
      permission,
      pattern,
      action,
    })),
  )
}
