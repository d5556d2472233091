import type { App } from "../../app.ts"
import { meaning } from "../../host/errors.ts"
import type { Host, Rule, ToolCall } from "../../host/port.ts"
import { actionFor } from "../../host/rules.ts"
import type { Caller } from "../live.ts"
import { mayDelegate } from "./child-rules.ts"

/** Who is asking for a run. Throws when that session is a child that may not delegate. */
export async function identifyCaller(app: App, sessionID: string, agentName?: string): Promise<Caller> {
  const [session, agents] = await Promise.all([app.host.session(sessionID), app.host.agents()])
  const agent = agents.find(({ name }) => name === (agentName ?? session.agent))
  if (!agent) throw new Error(`Cannot tell what the agent ${agentName ?? session.agent} may do, so it cannot delegate.`)

  const ancestors = session.parentID ? [session.parentID, ...(await ancestorsOf(app.host, session.parentID))] : []
  const depth = ancestors.length
  if (depth > 0 && !mayDelegate(app, agent)) throw new Error("Children may not delegate here. Do the work yourself.")
  const refusal = depthRefusal(app, depth)
  if (refusal) throw new Error(refusal)
  const rules = [...agent.rules, ...session.rules]
  return {
    sessionID,
    rootID: ancestors.at(-1) ?? sessionID,
    depth,
    model: session.model,
    rules,
    permit: async (request) => permitByRules(rules, request),
  }
}

/** With no tool call to hang a prompt on, only what the rules allow outright is permitted. */
function permitByRules(rules: Rule[], { permission, patterns }: Parameters<ToolCall["permit"]>[0]): void {
  const held = patterns.find((pattern) => actionFor(rules, permission, pattern) !== "allow")
  if (held)
    throw meaning(
      "REFUSED",
      new Error(`OpenCode's ${permission} permission does not allow "${held}", and nobody can be asked.`),
    )
}

/** A session's parent, that one's parent and so on up, whichever tool made them. */
export async function ancestorsOf(host: Host, sessionID: string): Promise<string[]> {
  const { parentID } = await host.session(sessionID)
  return parentID ? [parentID, ...(await ancestorsOf(host, parentID))] : []
}

export function depthRefusal(app: App, depth: number): string | undefined {
  const { maxDepth } = app.config().safety
  return depth < maxDepth ? undefined : `Delegation stops at depth ${maxDepth} (safety.maxDepth). Do the work yourself.`
}
