import { records } from "../journal/records.ts"
import { forgetCapacity } from "./capacity.ts"
import type { Setback } from "./failure.ts"
import type { Outage } from "./route.ts"

const OUTAGES_TO_OPEN = 3
/** Setbacks further apart than this are unrelated. */
const STREAK_MS = 10 * 60_000
const PROBE_LEASE_MS = 60_000
/** How soon work that waits for another's probe looks again. */
const PROBE_POLL_MS = 2000

export type Health = {
  kind: Setback
  at: number
  until: number
  /** Setbacks of this sort in a row. */
  streak: number
  /** The breaker is open: after `until`, one request at a time may try the model. */
  open: boolean
  probeUntil?: number
  /** It came inside a response that had begun well. */
  late?: boolean
}

const WHY: Record<Setback, string> = {
  "rate-limit": "is rate limited",
  quota: "has no quota left",
  timeout: "timed out",
  outage: "is down",
  stream: "broke off its answer",
}

const store = records<Health>("health.v1", 200)

export function describeSetback(kind: Setback): string {
  return WHY[kind]
}

function afterSetback(old: Health | undefined, kind: Setback, resetAt: number | undefined, now: number): Health {
  // Requests that were in flight together fail together, and count once.
  if (old && now < old.until && isLimit(old.kind) === isLimit(kind) && kind !== "quota") {
    return { ...old, at: now, until: Math.max(old.until, resetAt ?? 0) }
  }
  const related = old && isLimit(old.kind) === isLimit(kind) && now - old.until < STREAK_MS
  const streak = related ? old.streak + 1 : 1
  const open = !isLimit(kind) && streak >= OUTAGES_TO_OPEN
  const guess = now + guessWait(kind, streak)
  const until = Math.max(resetAt ?? guess, open ? guess : now + 1000, old?.until ?? 0)
  return { kind, at: now, until, streak, open }
}

function isLimit(kind: Setback): boolean {
  return kind === "rate-limit" || kind === "quota"
}

function guessWait(kind: Setback, streak: number): number {
  if (kind === "quota") return 3_600_000
  if (kind === "rate-limit") return Math.min(15_000 * 2 ** (streak - 1), 600_000)
  return streak < OUTAGES_TO_OPEN ? 2000 * streak : Math.min(30_000 * 2 ** (streak - OUTAGES_TO_OPEN), 600_000)
}

export function recordSetback(
  model: string,
  kind: Setback,
  resetAt: number | undefined,
  now = Date.now(),
  isLate = false,
): void {
  store.update(model, (old) => ({ ...afterSetback(old, kind, resetAt, now), late: isLate || kind === "stream" }))
}

/** A request that started at `startedAt` was accepted. One older than the last setback proves nothing. */
export function recordSuccess(model: string, startedAt: number): void {
  if (!store.get(model)) return
  store.update(model, (old) => {
    if (!old || startedAt <= old.at) return old
    // This response may fail late too, so the streak lasts until another is accepted.
    return old.late ? { ...old, until: startedAt, open: false, probeUntil: undefined, late: false } : undefined
  })
}

export function markHealthy(model: string): void {
  store.delete(model)
  forgetCapacity(model)
}

export function allHealth(): { model: string; health: Health }[] {
  return store.list().map(({ key, value }) => ({ model: key, health: value }))
}

export function currentOutages(now = Date.now()): Map<string, Outage> {
  const outages = new Map<string, Outage>()
  for (const { model, health } of allHealth()) {
    if (health.until > now) outages.set(model, { until: health.until, why: WHY[health.kind] })
    else if ((health.probeUntil ?? 0) > now) outages.set(model, { until: now + PROBE_POLL_MS, why: "is being probed" })
  }
  return outages
}

/** Whether a request may go to the model now. Behind an open breaker, one caller among all processes is told yes. */
export function claimRequest(model: string, now = Date.now()): boolean {
  const known = store.get(model)
  if (!known?.open) return (known?.until ?? 0) <= now
  let isClaimed = true
  store.update(model, (health) => {
    if (!health?.open) return health
    isClaimed = Math.max(health.until, health.probeUntil ?? 0) <= now
    return isClaimed ? { ...health, probeUntil: now + PROBE_LEASE_MS } : health
  })
  return isClaimed
}
