import type { Span } from "../../../run/state.ts"

const MIN_PAUSE_MS = 60_000

export type TimeScale = {
  length: number
  /** The stretches that are left out. */
  pauses: { from: number; to: number }[]
  /** How far along the timeline a moment is. */
  offsetOf(at: number): number
}

/** Leaves out long stretches in which no task was active: a run resumed the next day would otherwise be two slivers. */
export function timeScale(spans: Span[], start: number, end: number): TimeScale {
  const pauses: TimeScale["pauses"] = []
  let activeUntil = start
  for (const { from, to = end } of [...spans, { from: end, to: end }].sort((a, b) => a.from - b.from)) {
    if (from - activeUntil > MIN_PAUSE_MS) pauses.push({ from: activeUntil, to: from })
    activeUntil = Math.max(activeUntil, to)
  }
  const offsetOf = (at: number): number =>
    pauses.reduce((offset, { from, to }) => offset - Math.max(0, Math.min(at, to) - from), at - start)
  return { length: Math.max(1, offsetOf(end)), pauses, offsetOf }
}
