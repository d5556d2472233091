import mentionText from "../../../rules/agent-mention.md" with { type: "text" }
import { fill } from "../../base/template.ts"
import { actionFor } from "../rules.ts"
import type { Instance } from "./api.ts"

/** After each `@agent` the host adds a part that says to call `task`, even for an agent that lacks that tool. */
export async function redirectMentions({ host, offer }: Instance, agent: string, parts: any[]): Promise<void> {
  if (!parts.some(({ type }) => type === "agent") || !offer.tools.some(({ name }) => name === "spawn_agent")) return
  const { rules = [] } = (await host.agents()).find(({ name }) => name === agent) ?? {}
  if (actionFor(rules, "task", "*") !== "deny" || actionFor(rules, "spawn_agent", "*") === "deny") return
  for (const [at, { type, name }] of parts.entries()) {
    const order = parts[at + 1]
    if (type === "agent" && order?.synthetic) order.text = fill(mentionText, { agent: name })
  }
}
