import type { VNode } from "preact"
import { costColumn } from "../../../base/rounding.ts"
import { type CostRow, dearest } from "../../../run/costs.ts"
import type { Spending } from "../../../run/task.ts"
import type { RunView } from "../../run-view.ts"
import { formatShare } from "../format.ts"
import { Card } from "../widgets.tsx"
import { Name } from "./name.tsx"

const MAX_ROWS = 12

export function Costs({ run: { spent, cost } }: { run: RunView }): VNode {
  return (
    <Card title="Cost">
      {spent.tokens === 0 && spent.cost === 0 ? (
        <p class="meta">Nothing has been spent.</p>
      ) : (
        <div class="costs">
          {Object.entries(cost).map(([by, rows]) => (
            <CostTable key={by} by={by} rows={dearest(rows, MAX_ROWS)} spent={spent} />
          ))}
        </div>
      )}
    </Card>
  )
}

function CostTable({ by, rows, spent }: { by: string; rows: CostRow[]; spent: Spending }): VNode {
  // With only unpriced models, tokens are the one measure there is.
  const measure = spent.cost > 0 ? "cost" : "tokens"
  const { parts, total } = costColumn(
    rows.map(({ cost }) => cost),
    spent.cost,
  )
  const tokens = (count: number): VNode => (
    <td class="meta" title="Tokens">
      {count.toLocaleString("en")}
    </td>
  )
  return (
    <table>
      <caption>By {by}</caption>
      <tbody>
        {rows.map((row, index) => (
          <tr key={row.name}>
            <th scope="row" title={row.name}>
              <Name text={row.name} />
              <i style={{ width: formatShare(row[measure], spent[measure]) }} />
            </th>
            {tokens(row.tokens)}
            <td>{parts[index]}</td>
          </tr>
        ))}
      </tbody>
      <tfoot>
        <tr>
          <th scope="row">Total</th>
          {tokens(spent.tokens)}
          <td>{total}</td>
        </tr>
      </tfoot>
    </table>
  )
}
