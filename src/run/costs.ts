import type { Usage } from "../host/port.ts"
import type { Run } from "./state.ts"

export type CostRow = Usage & { name: string }

/** Each list is dearest first, and adds up to what the run has spent. */
export type Costs = Record<"task" | "agent" | "model", CostRow[]>

/** What a task delegated is a row of its own, such as "build › oracle". */
export function costsOf(run: Run): Costs {
  const states = [...run.tasks.values()]
  return {
    task: totals(
      states.flatMap(({ task: { id }, charges }): [string, Usage][] => [
        [id, { tokens: 0, cost: 0 }],
        ...charges.map((charge): [string, Usage] => [charge.isDelegated ? `${id} › ${charge.agent}` : id, charge]),
      ]),
    ),
    agent: totals(states.flatMap(({ charges }) => charges.map((charge): [string, Usage] => [charge.agent, charge]))),
    model: totals(states.flatMap(({ usageByModel }) => Object.entries(usageByModel))),
  }
}

/** The first rows that spent anything. The rest of a long list becomes one row, so that it still adds up. */
export function dearest(rows: CostRow[], limit: number): CostRow[] {
  const spent = rows.filter(({ tokens, cost }) => tokens > 0 || cost > 0)
  if (spent.length <= limit) return spent
  const rest = spent.splice(limit - 1)
  return [...spent, ...totals(rest.map((row) => [`${rest.length} others`, row]))]
}

function totals(spending: [string, Usage][]): CostRow[] {
  const rows = new Map<string, CostRow>()
  for (const [name, { tokens, cost }] of spending) {
    const row = rows.get(name) ?? { name, tokens: 0, cost: 0 }
    rows.set(name, { name, tokens: row.tokens + tokens, cost: row.cost + cost })
  }
  return [...rows.values()].sort((a, b) => b.cost - a.cost || b.tokens - a.tokens)
}
