import { isShippedAgent } from "./shipped-agents.ts"
import type { NameKind } from "./traits.ts"

export const HOST_AGENTS = ["build", "plan", "general", "explore"]

/** oh-my-opencode's names for the same hooks. */
const HOOK_ALIASES = new Map([
  ["todo-continuation-enforcer", "todo-enforcer"],
  ["tool-output-truncator", "token-truncation"],
  ["compaction-context-injector", "session-compaction"],
])

/** Our own names are in lower case. Models and the user's agents keep theirs, because the host tells cases apart. */
export function canonicalName(kind: NameKind, name: string): string {
  const lower = name.toLowerCase()
  if (kind === "model") return name
  if (kind === "agent") return lower === name || HOST_AGENTS.includes(lower) || isShippedAgent(lower) ? lower : name
  return (kind === "hook" && HOOK_ALIASES.get(lower)) || lower
}

/** A sentence that names the valid name nearest to a wrong one. It is empty when there is none to name. */
export function suggestName(wrong: string, valid: string[]): string {
  const [nearest] = valid
    .map((name) => ({ name, distance: editDistance(plain(wrong), plain(name)) }))
    .sort((a, b) => a.distance - b.distance)
  if (!nearest) return ""
  const isClose = nearest.distance <= nearest.name.length / 2
  return isClose ? `Did you mean "${nearest.name}"?` : `The nearest valid name is "${nearest.name}".`
}

function plain(name: string): string {
  return name.slice(0, 100).toLowerCase().replace(/[-_ ]/g, "")
}

function editDistance(from: string, to: string): number {
  let row = Array.from({ length: to.length + 1 }, (_, column) => column)
  for (const letter of from) {
    const next = [(row[0] ?? 0) + 1]
    for (let column = 0; column < to.length; column++) {
      const replaced = (row[column] ?? 0) + (letter === to[column] ? 0 : 1)
      next.push(Math.min(replaced, (row[column + 1] ?? 0) + 1, (next[column] ?? 0) + 1))
    }
    row = next
  }
  return row[to.length] ?? 0
}
