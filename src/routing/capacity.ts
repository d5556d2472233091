import { records } from "../journal/records.ts"
import { moment, plausibleReset } from "./reset-time.ts"

/** Most limits are by the minute, so a figure with no reset time says nothing after one. */
const UNDATED_MS = 60_000
const MAX_ALLOWANCES = 8

/** One of a provider's limits, as it stood at a response. A subscription tells only a percentage. */
export type Allowance = { name: string; until: number } & ({ left: number; limit?: number } | { percentLeft: number })

const store = records<{ startedAt: number; allowances: Allowance[] }>("capacity.v1", 200)

/** A header that is absent, or holds no count, gives nothing: Azure sends -1 for a figure that it does not know. */
export function readAllowances(headers: Headers, now: number): Allowance[] {
  const count = (header: string): number | undefined => {
    const text = headers.get(header) ?? ""
    return /^\d{1,15}(\.\d+)?$/.test(text) ? Number(text) : undefined
  }
  const time = (header: string): number | undefined => plausibleReset([moment(headers.get(header), now)], now)
  const until = (header: string): number =>
    time(header) ?? (hasPassed(headers.get(header), now) ? now : now + UNDATED_MS)

  return [...headers.keys()]
    .flatMap((header): Allowance | [] => {
      const figure = count(header)
      if (figure === undefined) return []
      const name = header
        .replace(/^.*(ratelimit|codex)|-(remaining|unified|utilization|used-percent)/g, "")
        .slice(1, 40)
      if (/ratelimit.*-utilization$/.test(header)) {
        return { name, percentLeft: percentLeft(figure * 100), until: until(header.replace("utilization", "reset")) }
      }
      if (/^x-codex-.*-used-percent$/.test(header)) {
        return { name, percentLeft: percentLeft(figure), until: until(header.replace("used-percent", "reset-at")) }
      }
      const limit = count(header.replace("remaining", "limit"))
      // A server that has just answered under a limit of 0 does not apply it.
      if (!/ratelimit.*-remaining/.test(header) || limit === 0) return []
      // The reset is when the allowance is whole again, and a refusal may name an earlier time.
      const retry = figure === 0 ? time("retry-after") : undefined
      return {
        name: name || "requests",
        left: figure,
        limit,
        until: retry ?? until(header.replace("remaining", "reset")),
      }
    })
    .slice(0, MAX_ALLOWANCES)
}

function hasPassed(reset: string | null, now: number): boolean {
  return moment(reset, now) < now
}

function percentLeft(used: number): number {
  return Math.max(0, Math.round(100 - used))
}

/** Each response replaces what was known of its model, unless a later request has been answered already. */
export function recordCapacity(model: string, { headers, ok }: Response, startedAt: number, now = Date.now()): void {
  const allowances = readAllowances(headers, now)
  if (allowances.length === 0 && !(ok && store.get(model))) return
  store.update(model, (old) => {
    if (old && old.startedAt > startedAt) return old
    return allowances.length > 0 ? { startedAt, allowances } : undefined
  })
}

export function forgetCapacity(model: string): void {
  store.delete(model)
}

/** The figures that have not reset yet, by model, the one heard from last first. */
export function knownCapacity(now = Date.now()): Map<string, Allowance[]> {
  const current = store
    .list()
    .map(({ key, value }) => [key, value.allowances.filter(({ until }) => until > now)] as const)
  return new Map(current.filter(([, allowances]) => allowances.length > 0))
}

/** The models with nothing left, and until when. A subscription at 0% is not one, since it may go on as paid use. */
export function spentModels(now = Date.now()): Map<string, number> {
  const spent = new Map<string, number>()
  for (const [model, allowances] of knownCapacity(now)) {
    const resets = allowances.filter((one) => "left" in one && one.left === 0).map(({ until }) => until)
    if (resets.length > 0) spent.set(model, Math.max(...resets))
  }
  return spent
}
