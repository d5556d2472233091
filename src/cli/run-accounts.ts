import { formatDuration } from "../base/format.ts"
import { costColumn } from "../base/rounding.ts"
import { clockOf, type StoredRun } from "../journal/runs.ts"
import { type CostRow, costsOf } from "../run/costs.ts"
import { criticalPath, pathSteps, withTimes } from "../run/critical-path.ts"
import { runMs } from "../run/state.ts"

/** Where a run's time and money went. */
export function accountLines(run: StoredRun): string[] {
  const now = clockOf(run)
  const ms = runMs(run, now)
  const paused = now - run.createdAt - ms
  const path = withTimes(pathSteps(run, criticalPath(run, now))).map(({ name, time }) => `${name} ${time}`)
  const { agent, model } = costsOf(run)
  return [
    `Time: ${formatDuration(ms)}${paused > 0 ? `, and paused for ${formatDuration(paused)}` : ""}`,
    ...(path.length > 0 ? [`Critical path: ${path.join(" → ")}`] : []),
    ...(run.spent.cost > 0 ? [costLine("agent", agent, run.spent.cost), costLine("model", model, run.spent.cost)] : []),
  ]
}

function costLine(by: string, rows: CostRow[], spent: number): string {
  const { parts, total } = costColumn(
    rows.map(({ cost }) => cost),
    spent,
  )
  return `Cost by ${by}: ${rows.map(({ name }, index) => `${name} ${parts[index]}`).join(" + ")} = ${total}`
}
