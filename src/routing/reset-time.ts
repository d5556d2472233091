import type { RequestFailure } from "../host/moments.ts"

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 }
const DURATION = /^(?:\d+(?:\.\d+)?(?:ms|[smhd]))+$/

/** A monthly quota is the longest real wait. Anything later is a misread value. */
const LONGEST_MS = 35 * 86_400_000

/** The error object of a response's body. */
export type ProviderError = Record<string, unknown> & { message: string; metadata?: { headers?: object } }

/** When the provider says that a limit resets, if it says so. */
export function resetTime(failure: RequestFailure, error: ProviderError, now: number): number | undefined {
  // OpenRouter repeats a limit's headers in the body, and may send them only there.
  const quoted = Object.entries(error.metadata?.headers ?? {}).flatMap(([name, value]) =>
    typeof value === "object" ? [] : [[name.toLowerCase(), String(value)]],
  )
  const headers: Record<string, string> = { ...Object.fromEntries(quoted), ...failure.headers }
  const details: { retryDelay?: unknown }[] = Array.isArray(error.details) ? error.details : []
  const stated = [
    now + Number.parseFloat(headers["retry-after-ms"] ?? ""),
    moment(headers["retry-after"], now),
    moment(error.resets_in_seconds, now),
    moment(error.resets_at, now),
    ...details.map((detail) => moment(detail?.retryDelay, now)),
    (failure.status ?? error.code) === 429 ? exhaustedLimitReset(headers, now) : Number.NaN,
    moment(waitInWords(error.message), now),
    dateInWords(error),
  ]
  return plausibleReset(stated, now)
}

export function plausibleReset(times: number[], now: number): number | undefined {
  return times.find((time) => time >= now && time - now <= LONGEST_MS)
}

/** When Google's daily quotas reset. It is an hour off on the two days a year when the clocks change. */
export function nextPacificMidnight(now: number): number {
  const clock = new Date(now).toLocaleTimeString("en-GB", { timeZone: "America/Los_Angeles" })
  const seconds = clock.split(":").reduce((total, part) => total * 60 + Number(part), 0)
  return now + (86_400 - seconds) * 1000
}

/** Providers report every limit's reset on every response. Only one with nothing remaining caused this failure. */
function exhaustedLimitReset(headers: Record<string, string>, now: number): number {
  const hasRoom = (name: string): boolean =>
    Number(headers[name.replace("reset", "remaining")]) > 0 ||
    /^allowed/.test(headers[name.replace("reset", "status")] ?? "")
  const resets = Object.keys(headers)
    .filter((name) => /ratelimit.*reset/.test(name) && !hasRoom(name))
    .map((name) => moment(headers[name], now))
  return Math.max(...resets.filter(Number.isFinite))
}

/** Some providers state the wait only in the error's message: "try again in 1 hour 5 minutes" gives `1h5m`. */
function waitInWords(message: string): string {
  const phrase = /(?:try again|retry|resets?) (?:in|after) ~?(\d.{0,40})/i.exec(message)?.[1] ?? ""
  const parts = phrase
    .toLowerCase()
    .matchAll(/(\d+(?:\.\d+)?) ?(ms|[smhd])(?:ec|econd|in|inute|r|our|ay)?s?(?![a-z])[, ]*(?:and )?/gy)
  return [...parts].map(([, amount, unit]) => `${amount}${unit}`).join("")
}

/** Z.ai, whose codes are 13xx, writes Beijing time and names no zone. */
function dateInWords({ message, code }: ProviderError): number {
  const date =
    /(?:regain access on|resets? (?:at|on)|将在) ?(\d{4}-\d\d-\d\d)(?:(?: at | |T)([\d:]{5,8})([+-]\d\d:\d\d)?)?/i
  const [, day, time = "00:00", zone] = date.exec(message) ?? []
  const isBeijing = typeof code === "string" && /^13\d\d$/.test(code)
  return Date.parse(`${day}T${time}${zone ?? (isBeijing ? "+08:00" : "Z")}`)
}

/** Reads seconds from now, Unix time in seconds or milliseconds, a duration such as `6m0s`, or a date. */
export function moment(value: unknown, now: number): number {
  const text = typeof value === "string" || typeof value === "number" ? String(value).trim().slice(0, 64) : ""
  if (/^\d+(\.\d+)?$/.test(text)) {
    const number = Number(text)
    if (number > 1e12) return number
    return number > 1e9 ? number * 1000 : now + number * 1000
  }
  if (!DURATION.test(text)) return Date.parse(text)
  const parts = [...text.matchAll(/([\d.]+)(ms|[smhd])/g)]
  return parts.reduce((time, [, amount, unit]) => time + Number(amount) * (UNIT_MS[unit ?? ""] ?? 0), now)
}
