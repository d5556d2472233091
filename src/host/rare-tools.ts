// Rarely used tools stay out of a session's requests until they are wanted.
import { sessionState } from "../base/session-state.ts"
import type { ToolOffer } from "./offer.ts"

/** Once in, a tool stays: each change to the list of tools costs the provider's prompt cache. */
const joined = sessionState(() => new Set<string>())

/**
 * Those of `tools` that the session's next request should lack. `said` is all that its user has said. A tool that
 * the system text names, in an agent's prompt or a rule, is always wanted.
 */
export function unwantedTools(sessionID: string, tools: ToolOffer[], system: string, said: string): ToolOffer[] {
  const waiting = tools.filter(({ name, wanted }) => wanted && !joined(sessionID).has(name))
  const wanted = waiting.filter((tool) => isNamedIn(system, tool) || tool.wanted?.(said, sessionID))
  bringIn(sessionID, wanted)
  return waiting.filter((tool) => !wanted.includes(tool))
}

export function bringIn(sessionID: string, tools: ToolOffer[]): void {
  for (const { name } of tools) joined(sessionID).add(name)
}

/** A name of one plain word, such as `trace`, counts only as code. */
function isNamedIn(text: string, { name }: ToolOffer): boolean {
  return text.includes(name.includes("_") ? name : `\`${name}\``)
}
