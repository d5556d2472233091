// Rounds the parts of a total so that they add up to it as they are shown, too.
import { formatDuration } from "./format.ts"

/** Whole numbers in the proportions of `parts` that add up to `total`. Those that lose most by rounding down get the rest. */
export function apportion(parts: number[], total: number): number[] {
  const sum = parts.reduce((all, part) => all + part, 0)
  const exact = parts.map((part) => (sum > 0 ? (part / sum) * total : 0))
  const left = total - exact.reduce((all, share) => all + Math.floor(share), 0)
  const byLoss = [...exact.entries()].sort(([, a], [, b]) => (b % 1) - (a % 1))
  const raised = new Set(byLoss.slice(0, left).map(([index]) => index))
  return exact.map((share, index) => Math.floor(share) + (raised.has(index) ? 1 : 0))
}

/**
 * Dollars, all with as many decimals as the smallest needs. `spent` is their sum as it is shown elsewhere: added up in
 * another order, it may round the other way.
 */
export function costColumn(costs: number[], spent: number): { parts: string[]; total: string } {
  const smallest = Math.min(...costs.filter((cost) => cost > 0))
  const digits = smallest >= 0.1 ? 2 : smallest >= 0.0001 ? 4 : 6
  const total = spent.toFixed(digits)
  const units = apportion(costs, Math.round(Number(total) * 10 ** digits))
  return { parts: units.map((count) => `$${(count / 10 ** digits).toFixed(digits)}`), total: `$${total}` }
}

/** Milliseconds, each to the precision that `formatDuration` gives their total. */
export function durationParts(parts: number[]): string[] {
  const total = parts.reduce((all, ms) => all + ms, 0)
  const seconds = Math.round(total / 1000)
  if (total < 10_000)
    return apportion(parts, Math.round(10 * Number.parseFloat(formatDuration(total)))).map((tenths) =>
      formatDuration(tenths * 100),
    )
  if (seconds < 3600) return apportion(parts, seconds).map((count) => formatDuration(count * 1000).replace(".0", ""))
  return apportion(parts, Math.floor(seconds / 60)).map((minutes) =>
    minutes < 60 ? `${minutes}m` : formatDuration(minutes * 60_000),
  )
}
