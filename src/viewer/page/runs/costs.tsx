import type { VNode } from "preact"
import { costColumn } from "../../../base/rounding.ts"
import { type CostRow, dearest } from "../../../run/costs.ts"
import type { Spending } from "../../../run/task.ts"
import type { RunView, TaskView } from "../../run-view.ts"
import { formatShare, formatSpent } from "../format.ts"
import { Card } from "../widgets.tsx"
import { Name } from "./name.tsx"

const MAX_ROWS = 12

export function spentBy(tasks: TaskView[]): string {
  const sum = (key: "tokens" | "cost"): number => tasks.reduce((total, { usage }) => total + usage[key], 0)
  return formatSpent(
    { tokens: sum("tokens"), cost: sum("cost") },
    tasks.some(({ isEstimated }) => isEstimated),
  )
}

export function Costs({ run: { spent, cost, isEstimated } }: { run: RunView }): VNode {
  return (
    <Card
      title="Cost"
      aside={isEstimated && <span class="meta">With estimates for steps that OpenCode did not count</span>}
    >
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
            <td>{row.cost > 0 ? parts[index] : formatSpent(row)}</td>
          </tr>
        ))}
      </tbody>
      <tfoot>
        <tr>
          <th scope="row">Total</th>
          {tokens(spent.tokens)}
          <td>{spent.cost > 0 ? total : formatSpent(spent)}</td>
        </tr>
      </tfoot>
    </table>
  )
}
