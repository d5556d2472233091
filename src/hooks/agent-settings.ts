import { knownPrompts, loadAgents } from "../prompt/agents.ts"
import type { Hook } from "./hook.ts"

/** Applies `agents.NAME` to each request, because the host registers agents once and the profile can change. */
export const agentSettings: Hook = {
  name: "agent-settings",
  system({ agent, text }, app) {
    const config = app.config()
    const current = loadAgents(config).find(({ name }) => name === agent)
    const registered = knownPrompts(agent).find((prompt) => text.includes(prompt))
    if (registered) return current && { text: text.replace(registered, () => current.prompt) }
    // The prompt is the host's, or comes from the host's config.
    const addition = config.agents[agent]?.prompt_append
    return addition ? { text: `${text}\n\n${addition}` } : undefined
  },
  request({ agent }, app) {
    const { temperature, maxTokens } = app.config().agents[agent] ?? {}
    return { ...(temperature !== undefined && { temperature }), ...(maxTokens && { maxTokens }) }
  },
}
