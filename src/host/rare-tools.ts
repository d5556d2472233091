// Rarely used tools stay out of a session's requests until they are wanted.
import { sessionState } from "../base/session-state.ts"
import type { ToolOffer } from "./offer.ts"

/** Once in, a tool stays: each change to the list of tools costs the provider's prompt cache. */
const joined = sessionState(() => new Set<string>())

/** Those of `tools` that the session's next request should lack. `said` gives all that its user has said. */
export function unwantedTools(sessionID: string, tools: ToolOffer[], said: () => string): ToolOffer[] {
  const waiting = tools.filter(({ name, wanted }) => wanted && !joined(sessionID).has(name))
  if (waiting.length === 0) return []
  const text = said()
  const wanted = waiting.filter((tool) => tool.wanted?.(text, sessionID))
  bringIn(sessionID, wanted)
  return waiting.filter((tool) => !wanted.includes(tool))
}

export function bringIn(sessionID: string, tools: ToolOffer[]): void {
  for (const { name } of tools) joined(sessionID).add(name)
}
