import { describe, expect, setSystemTime, test } from "bun:test"
import { readAllowances, recordCapacity, spentModels } from "../../../src/routing/capacity.ts"
import { recordSetback } from "../../../src/routing/health.ts"
import { freshJournal, session } from "./fixtures.ts"

freshJournal()

const NOW = Date.parse("2026-03-01T12:00:00Z")
const after = (seconds: number) => NOW + seconds * 1000
const requestsLeft = (left: number | string, reset = "10m") => ({
  "x-ratelimit-limit-requests": "50",
  "x-ratelimit-remaining-requests": String(left),
  "x-ratelimit-reset-requests": reset,
})
const answer = (model: string, headers: Record<string, string>, { status = 200, startedAt = Date.now() } = {}) =>
  recordCapacity(model, new Response("", { status, headers }), startedAt)

test.each<[string, Record<string, string>, object]>([
  ["OpenAI", requestsLeft(49, "6m0s"), { name: "requests", left: 49, limit: 50, until: after(360) }],
  [
    "Anthropic",
    {
      "anthropic-ratelimit-input-tokens-limit": "30000",
      "anthropic-ratelimit-input-tokens-remaining": "0",
      "anthropic-ratelimit-input-tokens-reset": "2026-03-01T12:00:20Z",
    },
    { name: "input-tokens", left: 0, limit: 30_000, until: after(20) },
  ],
  [
    "OpenRouter",
    { "X-RateLimit-Remaining": "3", "X-RateLimit-Reset": String(after(90)) },
    { name: "requests", left: 3, until: after(90) },
  ],
  ["Azure, with no reset", { "x-ratelimit-remaining-tokens": "0" }, { name: "tokens", left: 0, until: after(60) }],
  [
    "a Claude subscription",
    { "anthropic-ratelimit-unified-5h-utilization": "0.84", "anthropic-ratelimit-unified-5h-reset": "1772370000" },
    { name: "5h", percentLeft: 16, until: after(3600) },
  ],
  [
    "a ChatGPT subscription",
    { "x-codex-primary-used-percent": "35.0", "x-codex-primary-reset-at": "1772370000" },
    { name: "primary", percentLeft: 65, until: after(3600) },
  ],
  ["a refusal", { ...requestsLeft(0), "retry-after": "2" }, { name: "requests", left: 0, limit: 50, until: after(2) }],
])("the headers of %s are read", (_, headers, allowance) => {
  expect(readAllowances(new Headers(headers), NOW)).toEqual([allowance])
})

test.each<[string, Record<string, string>]>([
  ["no header", {}],
  ["a limit alone", { "x-ratelimit-limit-requests": "50" }],
  ["an empty figure", requestsLeft("")],
  ["-1", requestsLeft(-1)],
  ["a word", requestsLeft("unlimited")],
  ["0 of 0", { ...requestsLeft(0), "x-ratelimit-limit-requests": "0" }],
  ["0 that has reset already", requestsLeft(0, "2020-01-01T00:00:00Z")],
  ["a subscription at its end", { "x-codex-primary-used-percent": "100" }],
])("%s is not taken for an empty allowance", (_, headers) => {
  answer("a/big", headers)
  expect(spentModels().size).toBe(0)
})

test("the latest request's answer counts, and a failure with no figures disproves nothing", () => {
  answer("a/big", requestsLeft(0), { startedAt: 20 })
  answer("a/big", requestsLeft(1), { startedAt: 10 })
  answer("a/big", {}, { startedAt: 30, status: 500 })
  expect([...spentModels().keys()]).toEqual(["a/big"])
  answer("a/big", {}, { startedAt: 40 })
  expect(spentModels().size).toBe(0)
})

describe("a model with nothing left", () => {
  const active = { routing: { mode: "active", tiers: { advanced: ["a/big", "b/main"] } } }
  const next = async (s: ReturnType<typeof session>, picked = {}) => (await s.say("go", picked)).model?.model

  test("is passed over until its reset, by work in progress too", async () => {
    const s = session(active)
    await s.say("go")
    answer("a/big", requestsLeft(0))
    expect(await next(s, { fromUser: false })).toBe("b/main")
    expect(await s.command("status")).toMatch(/Capacity of a\/big: 0 of 50 requests left, for (9m|10m)/)
    for (const verb of ["why", "health", "doctor"])
      expect(await s.command(verb)).toContain("a/big has no capacity left")
    setSystemTime(Date.now() + 601_000)
    expect([await next(s), await s.command("status")]).toEqual(["a/big", expect.stringContaining("Capacity: unknown")])
  })

  test("is tried when nothing else can be, the one that resets first", async () => {
    const s = session(active)
    answer("a/big", requestsLeft(0, "10m"))
    answer("b/main", requestsLeft(0, "5m"))
    expect(await next(s)).toBe("b/main")
    recordSetback("b/main", "quota", undefined)
    expect(await next(s)).toBe("a/big")
    expect((await s.at("request", { options: {} })).refusal).toBeUndefined()
  })

  test("is kept by a user who picked it, and comes back when marked healthy", async () => {
    answer("a/big", requestsLeft(0))
    expect(await next(session(active), { model: "a/big" })).toBe("a/big")
    const s = session(active)
    expect(await s.command("health a/big")).toBe("Marked healthy: a/big.")
    expect(await next(s)).toBe("a/big")
  })
})
