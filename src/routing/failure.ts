import { parse } from "jsonc-parser"
import type { RequestFailure } from "../host/moments.ts"
import { nextPacificMidnight, type ProviderError, resetTime } from "./reset-time.ts"

/** Another model, or the same one later, may succeed. */
export type Setback = "rate-limit" | "quota" | "timeout" | "outage" | "stream"

/**
 * Trying again cannot help. The host answers an overflow itself, by compacting. A request that is too large exceeds
 * what the account may send to this model in a minute.
 */
const FAULTS = ["auth", "config", "overflow", "too-large"] as const

export type Failure = { kind: Setback | (typeof FAULTS)[number]; resetAt?: number }

/** The `code`, `type` and `status` values in the error bodies of providers, most telling first. */
const CODES: [Failure["kind"], string[]][] = [
  ["overflow", ["context_length_exceeded", "request_too_large", "exceed_context_size_error"]],
  ["overflow", ["model_max_prompt_tokens_exceeded"]],
  ["quota", ["insufficient_quota", "usage_limit_reached", "billing_hard_limit_reached", "billing_error"]],
  // Z.ai: no balance, five hours' limit, a week's or a month's limit.
  ["quota", ["1113", "1308", "1310"]],
  ["auth", ["invalid_api_key", "authentication_error", "permission_error", "unauthenticated", "api_key_invalid"]],
  ["rate-limit", ["rate_limit_exceeded", "rate_limit_error", "resource_exhausted"]],
  ["timeout", ["timeout_error", "deadline_exceeded"]],
  ["outage", ["overloaded_error", "api_error", "server_error", "unavailable", "internal"]],
  ["config", ["invalid_request_error", "model_not_found", "not_found_error", "invalid_argument"]],
  ["config", ["invalid_prompt", "content_filter", "content_policy_violation"]],
]

/** Many providers give a used-up allowance the status and code of a bad request, a bad key or a short rate limit. */
const USED_UP =
  /(?:reached|exceeded) (?:your|its) [\w ()-]{0,40}(?:usage|spending) limit|(?:key|budget) limit exceeded|out of credits|insufficient (?:balance|credits)|credit balance is too low|(?:tokens|requests|models)[ -]per[ -]day/i
/** OpenCode Zen sends these with the status of a bad key. */
const ZEN_USED_UP = ["creditserror", "monthlylimiterror"]
/** Alibaba's limit for a minute has the code of a spent quota, and links to this. So does its spent free quota. */
const ALIBABA_MINUTE = /^(?!free).*error-code#token-limit/is
/** Most have no code for an overflow either. */
const TOO_LONG =
  /(?:prompt|input) is too long|exceeds? the maximum number of tokens|token count .{0,20}exceeds|maximum prompt length|context (?:length|window|limit|size)/i

/** OpenAI's failed response repeats the request's instructions and tools. */
const LONGEST_BODY = 500_000

/** Classifies by status, headers and error codes. What a model wrote is never read. */
export function classifyFailure(failure: RequestFailure, now: number): Failure {
  const error = errorIn(failure)
  const kind = kindOf(failure, error)
  const isOverMinute = kind === "rate-limit" || (kind === "overflow" && /per min/i.test(error.message))
  if (isOverMinute && /^Request too large/i.test(error.message)) return { kind: "too-large" }
  if (!isSetback(kind)) return { kind }
  return { kind, resetAt: isDailyQuota(error) ? nextPacificMidnight(now) : resetTime(failure, error, now) }
}

export function isSetback(kind: Failure["kind"]): kind is Setback {
  return !FAULTS.some((fault) => fault === kind)
}

function kindOf(failure: RequestFailure, error: ProviderError): Failure["kind"] {
  // Inside a stream that began with 200, Google and OpenRouter give the status as the error's code.
  const status = failure.status ?? (typeof error.code === "number" && error.code < 600 ? error.code : undefined)
  const { message } = error
  const details: { reason?: unknown }[] = Array.isArray(error.details) ? error.details : []
  const codes = [error.code, error.type, error.status, ...details.map((detail) => detail?.reason)]
  const named = codes.flatMap((code) => (typeof code === "string" ? code.toLowerCase() : []))
  const coded = CODES.find(([, names]) => names.some((name) => named.includes(name)))?.[0]

  if (status === 401) return named.some((name) => ZEN_USED_UP.includes(name)) ? "quota" : "auth"
  if (coded === "quota" && ALIBABA_MINUTE.test(message)) return "rate-limit"
  if ((status ?? 0) < 500 && USED_UP.test(message)) return "quota"
  if (coded === "overflow" || coded === "quota" || coded === "auth") return coded
  if (status === 402) return "quota"
  if (status === 429) return isDailyQuota(error) ? "quota" : "rate-limit"
  if (status === 408 || status === 504 || status === 524) return "timeout"
  // Bedrock answers 424 when the model behind it fails.
  if (status && (status >= 500 || status === 424)) return "outage"
  if (status === 403) return "auth"
  if (status === 413 || TOO_LONG.test(message)) return "overflow"
  if (status && status >= 400) return "config"
  if (coded) return coded
  if (/timed? ?out/i.test(message)) return "timeout"
  return /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|(unable to|cannot) connect/i.test(message) ? "outage" : "stream"
}

/** Google gives minute and day limits the same code and the same short delay. Only the quota's id tells them apart. */
function isDailyQuota({ details }: ProviderError): boolean {
  return /"quotaId":"[^"]*PerDay/.test(JSON.stringify(details ?? []))
}

/** Google may wrap its error in a list, and OpenAI in the failed response. xAI's and Ollama's is only a text. */
function errorIn({ body, message }: RequestFailure): ProviderError {
  const [parsed] = [parse(body.slice(0, LONGEST_BODY))].flat()
  const error = parsed?.error ?? parsed?.response?.error ?? parsed
  if (typeof error === "string") return { message: error }
  return { ...error, message: typeof error?.message === "string" ? error.message : message }
}
