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

describe("a used-up allowance that poses as something else", () => {
  const hours = 3_600_000
  const typed = (type: string, message: string, code?: string) => ({ type: "error", error: { type, code, message } })
  const cycle =
    "You've reached your usage limit for this billing cycle. Your quota will be refreshed in the next cycle."
  const team = "Your team 8c26 has either used all available credits or reached its monthly spending limit."
  const regain = "You have reached your specified API usage limits. You will regain access on 2026-03-02 at 00:00 UTC."
  const zai = (code: string, message: string) => typed("rate_limit_error", message, code)
  const fiveHours = "[1308][Usage limit reached for 5 hour. Your limit will reset at 2026-03-01 23:00:00][2026]"
  const free = (message: string) => {
    const headers = { "X-RateLimit-Remaining": "0", "X-RateLimit-Reset": String(now + 12 * hours) }
    return { error: { code: 429, message, metadata: { headers } } }
  }
  rows([
    ["Kimi", 403, typed("permission_error", cycle), {}, "quota"],
    [
      "Kimi's week",
      403,
      typed("access_terminated_error", "You've reached your weekly (7-day) usage limit."),
      {},
      "quota",
    ],
    ["not Kimi's ban", 403, typed("access_terminated_error", "Only available for Coding Agents"), {}, "auth"],
    ["xAI", 403, { code: "permission-denied", error: team }, {}, "quota"],
    ["xAI as a 429", 429, { code: "resource-exhausted", error: team }, {}, "quota"],
    ["xAI's subscription", 403, { error: "You have run out of credits or need a Grok subscription." }, {}, "quota"],
    ["OpenRouter's key", 403, { error: { code: 403, message: "Key limit exceeded (total limit)." } }, {}, "quota"],
    ["OpenRouter's day", 429, free("Rate limit exceeded: free-models-per-day."), {}, "quota", 12 * hours],
    ["OpenRouter's limit inside a stream", undefined, free("Rate limit exceeded"), {}, "rate-limit", 12 * hours],
    ["Anthropic", 400, typed("invalid_request_error", regain), {}, "quota", 12 * hours],
    ["Anthropic as a 429", 429, typed("rate_limit_error", regain), {}, "quota", 12 * hours],
    ["Z.ai, in Beijing time", 429, zai("1308", fiveHours), {}, "quota", 3 * hours],
    ["Z.ai in Chinese", 429, zai("1308", "您的限额将在 2026-03-01 23:00:00 重置。"), {}, "quota", 3 * hours],
    ["Z.ai's balance", 429, zai("1113", "余额不足"), {}, "quota"],
    ["not Z.ai's concurrency", 429, zai("1302", "Rate limit reached for requests"), {}, "rate-limit"],
    ["Bedrock's day", 429, { message: "Too many tokens per day, please wait before trying again." }, {}, "quota"],
    ["not Bedrock's minute", 429, { message: "Too many tokens, please wait before trying again." }, {}, "rate-limit"],
    ["Ollama Cloud", 429, { error: "you (me) have reached your session usage limit, upgrade" }, {}, "quota"],
    ["a date with its own zone", 429, { error: "Resets at 2026-03-01T15:00:00+01:00" }, {}, "rate-limit", 2 * hours],
  ])
})

describe("a request that does not fit", () => {
  const message =
    "Request too large for gpt-5 in organization org-1 on tokens per min (TPM): Limit 30000, Requested 62807."
  const tooLarge = { error: { type: "tokens", code: "rate_limit_exceeded", message } }
  const copilot = "prompt token count of 131000 exceeds the limit of 128000"
  rows([
    ["OpenAI's limit for a minute", 429, tooLarge, { "retry-after": "1" }, "too-large"],
    ["the same inside a stream", undefined, tooLarge, {}, "too-large"],
    ["Copilot's code", 400, { error: { message: "…", code: "model_max_prompt_tokens_exceeded" } }, {}, "overflow"],
    ["Copilot's words", 400, { error: { message: copilot } }, {}, "overflow"],
    ["Bedrock", 400, { message: "Input is too long for requested model." }, {}, "overflow"],
    ["xAI", 400, { error: "This model's maximum prompt length is 131072 but the request has more" }, {}, "overflow"],
  ])
})

describe("any provider", () => {
  rows([
    ["Bedrock's failed model", 424, { message: "The system encountered an unexpected error" }, {}, "outage"],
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
      fc.jsonValue().map((code) => JSON.stringify({ error: { code, metadata: { headers: { "retry-after": code } } } })),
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

describe("a status or a code that misleads", () => {
  const error = (type: string, message = "…") => ({ error: { type, message } })
  const groq = "Request too large for model `m` on tokens per minute (TPM): Limit 6000, Requested 9000"
  const alibaba = "quota exceeded. For details, see: https://help.aliyun.com/zh/model-studio/error-code#token-limit"
  rows([
    ["Groq's limit for a minute", 413, error("tokens", groq), {}, "too-large"],
    ["Zen with no credit", 401, error("CreditsError"), {}, "quota"],
    ["Zen's limit for a month", 401, error("MonthlyLimitError"), {}, "quota"],
    ["Alibaba's limit for a minute", 429, error("insufficient_quota", `Allocated ${alibaba}`), {}, "rate-limit"],
    ["Alibaba's free quota", 429, error("insufficient_quota", `Free allocated ${alibaba}`), {}, "quota"],
  ])
})
