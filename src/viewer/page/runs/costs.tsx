import type { VNode } from "preact"

import type { CostRow, RunView } from "../../run-view.ts"
import { formatCount, formatShare } from "../format.ts"
import { Card } from "../widgets.tsx"

const MAX_ROWS = 12

export function Costs({ run }: { run: RunView }): VNode {
  // With only unpriced models, tokens are the one measure there is.
  const measure = run.spent.cost > 0 ? "cost" : "tokens"
  const digits = run.spent.cost >= 0.1 || run.spent.cost === 0 ? 2 : 4
  const row = (spent: CostRow): VNode => (
    <tr key={spent.name}>
      <th scope="row" title={spent.name}>
        {spent.name}
        <i style={{ width: formatShare(spent[measure], run.spent[measure]) }} />
      </th>
      <td class="meta" title="Tokens">
        {formatCount(spent.tokens)}
      </td>
      <td>${spent.cost.toFixed(digits)}</td>
    </tr>
  )
  return (
    <Card title="Cost">
      {run.spent.tokens === 0 ? (
        <p class="meta">Nothing has been spent.</p>
      ) : (
        <div class="costs">
          {Object.entries(run.cost).map(([by, rows]) => (
            <table key={by}>
              <caption>By {by}</caption>
              <tbody>{dearest(rows).map(row)}</tbody>
            </table>
          ))}
        </div>
      )}
    </Card>
  )
}

/** The rows come dearest first; the rest of a long list becomes one row, so that the column still adds up. */
function dearest(rows: CostRow[]): CostRow[] {
  const spent = rows.filter(({ tokens, cost }) => tokens > 0 || cost > 0)
  if (spent.length <= MAX_ROWS) return spent
  const rest = spent.splice(MAX_ROWS - 1)
  const sum = (measure: "tokens" | "cost"): number => rest.reduce((total, row) => total + row[measure], 0)
  return [...spent, { name: `${rest.length} others`, tokens: sum("tokens"), cost: sum("cost") }]
}
