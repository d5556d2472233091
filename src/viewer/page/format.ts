import { formatCost } from "../../base/format.ts"
import type { Usage } from "../../host/port.ts"

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 })

export function formatCount(count: number): string {
  return compact.format(count)
}

/** Neither a model with no price nor an estimate may pass for a measured amount. */
export function formatSpent({ cost, tokens }: Usage, isEstimated = false): string {
  if (cost === 0 && tokens > 0) return "no price"
  return `${isEstimated ? "about " : ""}${formatCost(cost)}`
}

export function formatShare(part: number, whole = 1): string {
  return `${Math.floor(whole > 0 ? (100 * part) / whole : 0)}%`
}

export function formatClock(at: number): string {
  return new Date(at).toLocaleTimeString([], { hour12: false })
}

export function formatAge(at: number, now: number): string {
  const minutes = Math.floor((now - at) / 60_000)
  if (minutes < 1) return "just now"
  if (minutes < 60) return `${minutes} min ago`
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ago`
  return new Date(at).toLocaleDateString([], { month: "short", day: "numeric" })
}

export function formatModel({ model, variant }: { model: string; variant?: string }): string {
  return variant ? `${model} · ${variant}` : model
}

/** Such as "198 done, 2 failed". */
export function formatTally(tasks: { status: string }[]): string {
  return [...Map.groupBy(tasks, ({ status }) => status)].map(([status, { length }]) => `${length} ${status}`).join(", ")
}
