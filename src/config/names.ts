import { isShippedAgent } from "./shipped-agents.ts"
import type { NameKind } from "./traits.ts"

export const HOST_AGENTS = ["build", "plan", "general", "explore"]

/** In a shorter name, two slips make another word. */
const SHORT_NAME = 8

/** Our own names are in lower case. Models and the user's agents keep theirs, because the host tells cases apart. */
export function canonicalName(kind: NameKind, name: string): string {
  const lower = name.toLowerCase()
  if (kind === "model") return name
  if (kind === "agent") return lower === name || HOST_AGENTS.includes(lower) || isShippedAgent(lower) ? lower : name
  return lower
}

/** A sentence that names the valid name of which a wrong one is a likely typing slip. It is empty for any other. */
export function suggestName(wrong: string, valid: string[]): string {
  const typed = plain(wrong)
  const [nearest] = valid
    .map((name) => ({ name, slips: editDistance(typed, plain(name)) }))
    .sort((a, b) => a.slips - b.slips)
  const allowed = typed.length < SHORT_NAME ? 1 : 2
  return nearest && nearest.slips <= allowed ? `Did you mean "${nearest.name}"?` : ""
}

function plain(name: string): string {
  return name.slice(0, 100).toLowerCase().replace(/[-_ ]/g, "")
}

/** Two neighbours that have changed places count as one slip. */
function editDistance(from: string, to: string): number {
  let above: number[] = []
  let row = Array.from({ length: to.length + 1 }, (_, column) => column)
  for (let line = 0; line < from.length; line++) {
    const next = [line + 1]
    for (let column = 0; column < to.length; column++) {
      const replaced = (row[column] ?? 0) + (from[line] === to[column] ? 0 : 1)
      const isSwap = from[line] === to[column - 1] && from[line - 1] === to[column]
      const swapped = isSwap ? (above[column - 1] ?? 0) + 1 : replaced
      next.push(Math.min(replaced, swapped, (row[column + 1] ?? 0) + 1, (next[column] ?? 0) + 1))
    }
    above = row
    row = next
  }
  return row[to.length] ?? 0
}
