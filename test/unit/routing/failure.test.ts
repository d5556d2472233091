import { describe, expect, test } from "bun:test"
import fc from "fast-check"
import { classifyFailure } from "../../../src/routing/failure.ts"

const now = Date.parse("2026-03-01T12:00:00Z")

type Row = [name: string, status: number | undefined, body: unknown, headers: object, kind: string, waitMs?: number]

function rows(cases: Row[]) {
  for (const [name, status, body, headers, kind, waitMs] of cases) {
    test(name, () => {
      const text = typeof body === "string" ? body : JSON.stringify(body, null, 2)
      const failure = classifyFailure({ status, body: text, headers: { ...headers }, message: name }, now)
      expect([failure.kind, failure.resetAt && failure.resetAt - now]).toEqual([kind as never, waitMs])
    })
  }
}

describe("OpenAI", () => {
  const error = (type: string, code: string | null, more = {}) => ({
    error: { message: "…", type, param: null, code, ...more },
  })
  const failed = (code: string) => ({ type: "response.failed", response: { error: { code, message: "…" } } })
  const limit = error("tokens", "rate_limit_exceeded")
  const limits = {
    "x-ratelimit-remaining-requests": "12",
    "x-ratelimit-reset-requests": "20h",
    "x-ratelimit-remaining-tokens": "0",
    "x-ratelimit-reset-tokens": "6m1.5s",
  }
  rows([
    ["the exhausted limit's reset", 429, limit, limits, "rate-limit", 361_500],
    ["retry-after-ms first", 429, limit, { ...limits, "retry-after-ms": "250", "retry-after": "1" }, "rate-limit", 250],
    ["no credit", 429, error("insufficient_quota", "insufficient_quota"), {}, "quota"],
    ["a plan's limit", 429, error("usage_limit_reached", null, { resets_in_seconds: 68_400 }), {}, "quota", 68_400_000],
    ["a bad key", 401, error("invalid_request_error", "invalid_api_key"), {}, "auth"],
    ["an unknown model", 404, error("invalid_request_error", "model_not_found"), {}, "config"],
    ["a long prompt", 400, error("invalid_request_error", "context_length_exceeded"), {}, "overflow"],
    ["a long prompt in a failed response", undefined, failed("context_length_exceeded"), {}, "overflow"],
    ["no credit in a failed response", undefined, failed("insufficient_quota"), {}, "quota"],
    ["a refused prompt in a failed response", undefined, failed("invalid_prompt"), {}, "config"],
    ["a server error, whatever the limits say", 500, error("server_error", null), limits, "outage"],
  ])
})

describe("Anthropic", () => {
  const error = (type: string, message = "…") => ({ type: "error", error: { type, message } })
  const limits = {
    "anthropic-ratelimit-input-tokens-remaining": "0",
    "anthropic-ratelimit-input-tokens-reset": "2026-03-01T12:00:40Z",
  }
  const plan = { "anthropic-ratelimit-unified-reset": String(now / 1000 + 7200) }
  const week = {
    "anthropic-ratelimit-unified-7d-status": "allowed_warning",
    "anthropic-ratelimit-unified-7d-reset": String(now / 1000 + 500_000),
  }
  const spent = "You have reached your specified workspace API usage limits."
  rows([
    ["retry-after", 429, error("rate_limit_error"), { "retry-after": "17" }, "rate-limit", 17_000],
    ["a reset date", 429, error("rate_limit_error"), limits, "rate-limit", 40_000],
    ["a reset in Unix time", 429, error("rate_limit_error"), plan, "rate-limit", 7_200_000],
    ["a week's limit with room left", 429, error("rate_limit_error"), { ...plan, ...week }, "rate-limit", 7_200_000],
    ["a spending limit", 400, error("invalid_request_error", spent), {}, "quota"],
    ["a long prompt", 400, error("invalid_request_error", "prompt is too long: 210000 tokens"), {}, "overflow"],
    ["overloaded", 529, error("overloaded_error"), {}, "outage"],
    ["overloaded inside a stream", undefined, error("overloaded_error"), {}, "outage"],
    ["no credit", 400, error("invalid_request_error", "Your credit balance is too low."), {}, "quota"],
    ["a bad request that mentions a rate limit", 400, error("invalid_request_error", "rate limit 429"), {}, "config"],
    ["no permission", 403, error("permission_error"), {}, "auth"],
    ["too large", 413, error("request_too_large"), {}, "overflow"],
  ])
})

describe("Google", () => {
  const error = (code: number, status: string, ...details: object[]) => ({
    error: { code, message: "…", status, details },
  })
  const retry = { "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: "34s" }
  const quota = (quotaId: string) => ({
    "@type": "type.googleapis.com/google.rpc.QuotaFailure",
    violations: [{ quotaId }],
  })
  const exhausted = (quotaId: string) => error(429, "RESOURCE_EXHAUSTED", quota(quotaId), retry)
  rows([
    ["a minute's limit", 429, exhausted("GenerateRequestsPerMinutePerProject"), {}, "rate-limit", 34_000],
    ["a day's quota, until midnight in California", 429, [exhausted("RequestsPerDay")], {}, "quota", 20 * 3_600_000],
    ["a bad key", 400, error(400, "INVALID_ARGUMENT", { reason: "API_KEY_INVALID" }), {}, "auth"],
    ["unavailable", 503, error(503, "UNAVAILABLE"), {}, "outage"],
    ["a deadline", 504, error(504, "DEADLINE_EXCEEDED"), {}, "timeout"],
  ])
})

describe("any provider", () => {
  rows([
    ["a proxy's page", 502, "<html>Bad gateway</html>", {}, "outage"],
    ["an HTTP date", 429, "", { "retry-after": "Sun, 01 Mar 2026 13:00:00 GMT" }, "rate-limit", 3_600_000],
    ["a reset in the past", 429, "", { "retry-after": "Sun, 01 Mar 2020 13:00:00 GMT" }, "rate-limit"],
    ["a reset years away", 429, "", { "retry-after": "99999999" }, "rate-limit"],
    ["Quota used up. Resets in 19 hours and 5 minutes.", 429, "", {}, "rate-limit", 68_700_000],
    ["Please try again in 1m2.5s. Visit 3d.example", 429, "", {}, "rate-limit", 62_500],
    ["Try again in 2 months", 429, "", {}, "rate-limit"],
    ["a bad request inside a stream", undefined, { error: { code: 400, message: "…" } }, {}, "config"],
    ["a bad key inside a stream", undefined, { error: { code: 401, message: "…" } }, {}, "auth"],
    ["a limit inside a stream", undefined, { error: { code: 429, message: "Retry in 5s" } }, {}, "rate-limit", 5000],
    ["payment required", 402, "", {}, "quota"],
    ["The operation timed out", undefined, "", {}, "timeout"],
    ["connect ECONNREFUSED", undefined, "", {}, "outage"],
    ["The socket was closed", undefined, "", {}, "stream"],
  ])

  test("no body or header makes it throw, or gives a reset in the past", () => {
    const body = fc.oneof(
      fc.string(),
      fc.json(),
      fc.jsonValue().map((details) => JSON.stringify({ error: { details } })),
    )
    const headers = fc.dictionary(fc.constantFrom("retry-after", "retry-after-ms", "x-ratelimit-reset"), fc.string())
    const failure = fc.record({
      status: fc.constantFrom(undefined, 400, 429, 500),
      body,
      headers,
      message: fc.string(),
    })
    const property = fc.property(failure, (given) => (classifyFailure(given, now).resetAt ?? now) >= now)
    fc.assert(property, { seed: 5, numRuns: 500 })
  })
})
