import landText from "../../rules/configured-landing.md" with { type: "text" }
import { headOf } from "../base/clip.ts"
import { oneLine } from "../base/format.ts"
import { fill } from "../base/template.ts"
import type { AgentInfo } from "../host/port.ts"
import { actionFor } from "../host/rules.ts"
import type { Hook } from "./hook.ts"

const MAX_DESCRIPTION = 300

/** Tells an agent that can delegate whom it can delegate to. The user's own agents are known only after start-up. */
export const agentRoster: Hook = {
  name: "agent-roster",
  async system({ sessionID, agent, sections }, app) {
    const { disabled_tools, disabled_agents, landing } = app.config()
    if (disabled_tools.includes("spawn_agent")) return
    const [agents, session] = await Promise.all([app.host.agents(), app.host.session(sessionID)])
    const rules = [...(agents.find(({ name }) => name === agent)?.rules ?? []), ...session.rules]
    if (actionFor(rules, "spawn_agent", "*") === "deny") return
    const spawnable = agents.filter(
      ({ name, mode, hidden }) => mode !== "primary" && !hidden && !disabled_agents.includes(name),
    )
    const roster = spawnable.map(rosterLine).sort().join("\n")
    const body = roster && landing.default ? `${roster}\n\n${fill(landText, { land: landing.default })}` : roster
    return body ? { sections: [...sections, { title: "Agents for spawn_agent", body }] } : undefined
  },
}

function rosterLine({ name, description }: AgentInfo): string {
  return `- ${name}: ${headOf(oneLine(description), MAX_DESCRIPTION)}`.trim()
}
