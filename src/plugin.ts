import { join } from "node:path"
import type { App } from "./app.ts"
import { messageOf } from "./base/errors.ts"
import { overflowFolder } from "./base/overflow.ts"
import { findProject, isInWorkspace } from "./base/project.ts"
import { offerCommand } from "./commands/command.ts"
import type { Config } from "./config/schema.ts"
import { currentSettings } from "./config/settings.ts"
import { features } from "./features/all.ts"
import { runHooks } from "./hooks/hook.ts"
import type { Offer } from "./host/offer.ts"
import type { Host, Rule } from "./host/port.ts"
import { loadAgents } from "./prompt/agents.ts"
import { offerTool } from "./tools/tool.ts"

/** Calling the host while it starts would deadlock it. */
const START_DELAY_MS = 1500

export function startPlugin(host: Host): Offer {
  const project = findProject(host.directory)
  const { config } = currentSettings(project)

  const hooks = features.flatMap((feature) => feature.hooks ?? [])
  const tools = features
    .flatMap((feature) => feature.tools ?? [])
    .filter((tool) => !config.disabled_tools.includes(tool.name) && (tool.when?.(config) ?? true))
  const primaryTools = tools.filter((tool) => !tool.forChildren).map((tool) => tool.name)
  const app: App = { host, project, primaryTools, config: () => currentSettings(project).config }
  // A workspace's instance may be closed at any time, so it must not take up parked work.
  const starting = isInWorkspace(host.directory)
    ? undefined
    : setTimeout(() => startFeatures(app), START_DELAY_MS).unref()
  const agents = loadAgents(config)
  const defaultAgent = agents.find((agent) => agent.name === "sisyphus" && agent.mode !== "subagent")?.name

  return {
    agents,
    defaultAgent,
    // Without Sisyphus, hiding them could leave the user no primary agent.
    demotedAgents: config.demote_builtin && defaultAgent ? ["build", "plan"] : [],
    defaultRules: [...defaultRules(), ...features.flatMap((feature) => feature.defaultRules ?? [])],
    mcp: mcpServers(config),
    virtualModels: features.flatMap((feature) => feature.virtualModels?.(config) ?? []),
    tools: tools.map((tool) => offerTool(tool, app)),
    commands: features.flatMap((feature) => feature.commands ?? []).map((command) => offerCommand(command, app)),
    dispatch: (name, moment) => runHooks(hooks, name, moment, app),
    async dispose() {
      clearTimeout(starting)
      for (const feature of features) feature.stop?.(app)
    },
  }
}

function startFeatures(app: App): void {
  for (const feature of features) {
    Promise.try(() => feature.start?.(app)).catch((error) => app.host.log("error", messageOf(error)))
  }
}

function defaultRules(): Rule[] {
  return [
    { permission: "external_directory", pattern: join(overflowFolder(), "*"), action: "allow" },
    // Librarian and scout allow it again.
    { permission: "context7_*", pattern: "*", action: "deny" },
  ]
}

function mcpServers(config: Config): Offer["mcp"] {
  if (config.disabled_mcps.includes("context7")) return {}
  const key = config.mcp_api_keys.context7
  return { context7: { url: "https://mcp.context7.com/mcp", headers: key ? { CONTEXT7_API_KEY: key } : undefined } }
}
