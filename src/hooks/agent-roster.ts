import categoriesText from "../../rules/categories.md" with { type: "text" }
import { headOf } from "../base/clip.ts"
import { oneLine } from "../base/format.ts"
import { sessionState } from "../base/session-state.ts"
import { fill } from "../base/template.ts"
import type { Config } from "../config/schema.ts"
import { actionFor } from "../host/rules.ts"
import type { Hook } from "./hook.ts"

const MAX_DESCRIPTION = 300

/** Kept from a session's first request, since an edit of the config must not change its system text. */
const told = sessionState<{ categories?: string }>(() => ({}))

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
    const roster = spawnable.map(rosterLine).sort().join("\n")
    if (!roster) return
    told(sessionID).categories ??= describeCategories(app.config())
    const body = [roster, told(sessionID).categories].filter(Boolean).join("\n\n")
    return { sections: [...sections, { title: "Agents for spawn_agent", body }] }
  },
}

function describeCategories({ categories }: Config): string {
  const lines = Object.entries(categories).map(([name, { description }]) => rosterLine({ name, description }))
  return lines.length > 0 ? fill(categoriesText, { categories: lines.sort().join("\n") }) : ""
}

function rosterLine({ name, description = "" }: { name: string; description?: string }): string {
  return `- ${[oneLine(name), headOf(oneLine(description), MAX_DESCRIPTION)].filter(Boolean).join(": ")}`
}
