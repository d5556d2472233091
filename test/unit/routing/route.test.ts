import { describe, expect, test } from "bun:test"
import fc from "fast-check"
import { configSchema } from "../../../src/config/schema.ts"
import type { Demand } from "../../../src/routing/candidates.ts"
import { type Outage, route } from "../../../src/routing/route.ts"
import { TIERS } from "../../../src/routing/tiers.ts"
import { models, tiers } from "./fixtures.ts"

const needs = { tokens: 100, inputs: [], tools: true }
const parent = { model: "b/main", variant: "high" }

function routeOf(settings: object, demand: Partial<Demand> = {}, out: Record<string, number> = {}): any {
  const outages = new Map<string, Outage>(Object.entries(out).map(([id, until]) => [id, { until, why: "is down" }]))
  const world = { config: configSchema.parse(settings), models, outages }
  return route({ agent: "explore", scope: "tiers", shippedTier: "quick", inherited: parent, needs, ...demand }, world)
}

describe("precedence", () => {
  const agents = { explore: { model: "b/thinker" } }
  const categories = { deep: { model: "a/big" } }
  test.each([
    ["the parent's model", {}, {}, "b/main"],
    ["the shipped tier", { routing: { tiers } }, {}, "a/small"],
    ["agentTiers", { routing: { tiers, agentTiers: { explore: "standard" } } }, {}, "a/main"],
    ["the host's config", { routing: { tiers } }, { hostModel: { model: "b/small" } }, "b/small"],
    ["the agent's model", { agents, routing: { tiers } }, { hostModel: { model: "b/small" } }, "b/thinker"],
    ["a category", { agents, categories }, { category: "deep" }, "a/big"],
    ["a tier as category", { agents, routing: { tiers } }, { category: "standard" }, "a/main"],
    ["the task's model", { agents, categories }, { category: "deep", model: "b/small" }, "b/small"],
    ["a pinned model", { routing: { pin: "a/big" } }, { model: "b/small" }, "a/big"],
    ["a pinned tier", { routing: { tiers, pin: "standard" } }, { model: "b/small" }, "a/main"],
    ["an empty tier inherits", { routing: { tiers: { quick: ["a/small"] } } }, { category: "advanced" }, "b/main"],
    ["off ignores tiers and pin", { routing: { tiers, pin: "a/big", mode: "off" } }, {}, "b/main"],
    ["off keeps the agent's model", { agents, routing: { mode: "off" } }, {}, "b/thinker"],
    ["a pick by hand", { agents, routing: { pin: "a/big" } }, { scope: "picked" }, "b/main"],
    ["one tier up", { routing: { tiers } }, { escalated: true }, "a/main"],
  ])("%s", (_, settings, demand, expected) => {
    expect(routeOf(settings, demand as Demand).model.model).toBe(expected)
  })

  test("an unknown category is refused with the known ones", () => {
    expect(routeOf({ categories }, { category: "constructor" }).reason).toContain("quick, standard, advanced, deep")
  })
})

describe("fit", () => {
  const only = (...quick: unknown[]) => ({ routing: { tiers: { quick } } })
  test.each([
    [only("x/gone"), {}, "x/gone is not available"],
    [only("b/chat"), {}, "b/chat cannot call tools"],
    [only({ model: "a/big", variant: "max" }), {}, 'a/big has no variant "max"'],
    [only("a/small"), { tokens: 9000 }, "a/small holds 8000 tokens"],
    [only("a/main"), { inputs: ["image"] }, "a/main takes no image input"],
  ])("%j is refused by name", (settings, changes, reason) => {
    expect(routeOf(settings, { needs: { ...needs, ...changes } }).reason).toContain(reason)
  })

  test("capabilities override the catalogue", () => {
    const routing = { tiers: { quick: ["b/chat"] }, capabilities: { "b/chat": { tools: true } } }
    expect(routeOf({ routing }).model).toEqual({ model: "b/chat" })
  })

  test("fallback models follow the agent's own", () => {
    const agents = { explore: { model: "x/gone", fallback_models: ["a/big", "b/small"] } }
    expect(routeOf({ agents }, {}, { "a/big": 5 }).model.model).toBe("b/small")
  })

  test("an inherited model needs no entry in the catalogue", () => {
    const inherited = { model: "local/llama", variant: "fast" }
    expect(routeOf({}, { inherited }).model).toEqual(inherited)
  })
})

describe("effort", () => {
  const roles = { explore: { reasoning: "low" } }
  const effort = (level: string, atLeast = false) => ({ effort: { level, source: "the task", atLeast } })
  test.each([
    ["the parent's variant", {}, {}, "high"],
    ["the parent's variant on another model", { agents: { explore: { model: "a/big" } } }, {}, "high"],
    ["no variant that the model lacks", { agents: { explore: { model: "a/small" } } }, {}, undefined],
    ["the agent's variant", { agents: { explore: { variant: "medium" } } }, {}, "medium"],
    ["the role", { routing: { roles } }, {}, "low"],
    ["the task", { routing: { roles } }, effort("max"), "max"],
    ["the highest for max", {}, { model: "a/big", ...effort("max") }, "high"],
    ["no change without a match", {}, { model: "a/big", ...effort("medium") }, "high"],
    ["no lowering by think", {}, { inherited: { model: "a/main", variant: "max" }, ...effort("high", true) }, "max"],
    ["a pinned variant", { routing: { pin: { model: "a/main", variant: "low" } } }, effort("max"), "low"],
    ["the user's own variant", { routing: { roles } }, { isOwn: true }, "high"],
  ])("%s", (_, settings, demand, variant) => {
    expect(routeOf(settings, demand).model.variant).toBe(variant)
  })

  test("a reasoning model with no variants gets the option, and a plain one nothing", () => {
    expect(routeOf({}, { model: "b/thinker", ...effort("max") }).options).toEqual({ reasoningEffort: "high" })
    const plain = routeOf({}, { model: "b/small", ...effort("max") })
    expect([plain.kind, plain.options, plain.effort.applied]).toEqual(["ready", undefined, false])
  })
})

describe("for any tiers and outages", () => {
  const id = fc.constantFrom(...models.map((model) => model.id), "x/gone")
  const list = fc.uniqueArray(id, { minLength: 1 })
  const scene = fc.record({
    lists: fc.record({ quick: list, standard: list, advanced: list }),
    shippedTier: fc.constantFrom(...TIERS),
    out: fc.dictionary(id, fc.integer({ min: 1, max: 1000 })),
    tokens: fc.integer({ min: 0, max: 16_000 }),
    keep: fc.option(id, { nil: undefined }),
    level: fc.constantFrom("none", "minimal", "low", "medium", "high", "xhigh", "max"),
  })
  const holds = (property: (given: typeof scene extends fc.Arbitrary<infer T> ? T : never) => void) =>
    fc.assert(fc.property(scene, property), { seed: 5, numRuns: 300 })

  test("the choice is the kept or first healthy model that fits, in its own tier", () => {
    holds(({ lists, shippedTier, out, tokens, keep }) => {
      const found = routeOf({ routing: { tiers: lists } }, { shippedTier, keep, needs: { ...needs, tokens } }, out)
      const fit = lists[shippedTier].filter((name) =>
        models.some((m) => m.id === name && m.tools && m.context >= tokens),
      )
      const healthy = fit.filter((name) => !out[name])
      if (fit.length === 0) expect(found.kind).toBe("refused")
      else if (healthy.length === 0) expect(found.until).toBe(Math.min(...fit.map((name) => out[name] ?? 0)))
      else expect(found.model.model).toBe(healthy.find((name) => name === keep) ?? healthy[0])
    })
  })

  test("effort never changes the model, refuses work or names a variant the model lacks", () => {
    holds(({ lists, shippedTier, out, level }) => {
      const plain = routeOf({ routing: { tiers: lists } }, { shippedTier }, out)
      const tuned = routeOf({ routing: { tiers: lists } }, { shippedTier, effort: { level, source: "test" } }, out)
      expect([tuned.kind, tuned.model?.model]).toEqual([plain.kind, plain.model?.model])
      const offered = models.find((model) => model.id === tuned.model?.model)?.variants ?? []
      expect([...offered, undefined]).toContain(tuned.model?.variant)
    })
  })

  test("a pinned model is never left", () => {
    holds(({ lists, out, keep }) => {
      const settings = {
        routing: { tiers: lists, pin: "a/main" },
        agents: { explore: { fallback_models: lists.quick } },
      }
      const found = routeOf(settings, { keep, escalated: true }, out)
      expect([found.model.model, found.kind]).toEqual(["a/main", out["a/main"] ? "unavailable" : "ready"])
    })
  })
})
