import { headOf } from "../base/clip.ts"
import { oneLine } from "../base/format.ts"
import type { AgentInfo } from "../host/port.ts"
import { actionFor } from "../host/rules.ts"
import type { Hook } from "./hook.ts"

const MAX_DESCRIPTION = 300

/** Tells an agent that can delegate whom it can delegate to. The user's own agents are known only after start-up. */
export const agentRoster: Hook = {
  name: "agent-roster",
  async system({ sessionID, agent, sections }, app) {
    const { disabled_tools, disabled_agents } = app.config()
    if (disabled_tools.includes("spawn_agent")) return
    const [agents, session] = await Promise.all([app.host.agents(), app.host.session(sessionID)])
    const rules = [...(agents.find(({ name }) => name === agent)?.rules ?? []), ...session.rules]
    if (actionFor(rules, "spawn_agent", "*") === "deny") return
    const spawnable = agents.filter(
      ({ name, mode, hidden }) => mode !== "primary" && !hidden && !disabled_agents.includes(name),
    )
    const body = spawnable.map(rosterLine).sort().join("\n")
    return body ? { sections: [...sections, { title: "Agents for spawn_agent", body }] } : undefined
  },
}

function rosterLine({ name, description }: AgentInfo): string {
  return `- ${name}: ${headOf(oneLine(description), MAX_DESCRIPTION)}`.trim()
}
