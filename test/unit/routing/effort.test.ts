import { describe, expect, test } from "bun:test"
import fc from "fast-check"
import { announceAutoEffort, autoEffortLevel, takeAutoEffort } from "../../../src/routing/auto-effort.ts"
import { effortMarker, LEVELS, reasoningFor } from "../../../src/routing/effort.ts"
import { freshJournal, model } from "./fixtures.ts"

freshJournal()

describe("markers", () => {
  test.each([
    ["[effort: high]", "high"],
    ["Do it.\r\n  [codeops-effort: low] \r\nThanks", "low"],
    ["[effort: huge]\n[effort: max]\n[effort: low]", "max"],
    ["```\n[effort: max]\n```\n[effort: low]", "low"],
    ["[Effort: High]", undefined],
    ["[codeops-effort:high]", "high"],
    ["use [effort: high] here", undefined],
    ["> [effort: high]", undefined],
    ["[effort: xhigh]", undefined],
  ])("%j gives %p", (text, level) => expect(effortMarker(text)).toBe(level as never))

  test("among any noise, only a whole line counts", () => {
    const piece = fc.constantFrom("[", "]", "effort", "codeops-", ":", " ", "high", "HIGH", "x", "\n", "\u200b", "：")
    const noise = fc.array(piece, { maxLength: 30 }).map((pieces) => pieces.join(""))
    const property = fc.property(noise, noise, fc.constantFrom(...LEVELS), (before, after, level) => {
      fc.pre(!/effort: ?high\]/.test(before + after))
      expect(effortMarker(`${before}\n[effort: ${level}]\n${after}`)).toBe(level)
      expect(effortMarker(`${before}x[effort: ${level}]${after}`)).toBeUndefined()
    })
    fc.assert(property, { seed: 5, numRuns: 500 })
  })
})

test.each([
  ["@ai-sdk/openai", "medium", { reasoningEffort: "medium" }],
  ["@ai-sdk/anthropic", "low", { thinking: { type: "enabled", budgetTokens: 2048 } }],
  ["@ai-sdk/google", "max", { thinkingConfig: { thinkingBudget: 16_000 } }],
  ["@ai-sdk/openai", "minimal", undefined],
  ["@ai-sdk/unheard-of", "high", undefined],
])("a reasoning model of %s with no variants, at %s", (adapter, level, options) => {
  const reasoning = reasoningFor(model("p/m", { adapter, reasoning: true }), { level, source: "test" }, undefined)
  expect(reasoning).toEqual(options && { options })
})

describe("--auto-effort", () => {
  test.each([
    ["--auto-effort=high fix it", "fix it", "high"],
    ["fix --auto-effort=low it\n  now", "fix it\n  now", "low"],
    ["don't stop --auto-effort=max it's late", "don't stop it's late", "max"],
    ["fix it --auto-effort", "fix it", undefined],
    ["fix -- --auto-effort=max", "fix -- --auto-effort=max", undefined],
    ['--check "run --auto-effort=max now" go', '--check "run --auto-effort=max now" go', undefined],
    ["--auto-effortless", "--auto-effortless", undefined],
  ])("%j", (typed, text, level) => {
    const session = crypto.randomUUID()
    expect([takeAutoEffort(typed, session).text, autoEffortLevel(session, "explore")]).toEqual([text, level])
  })

  test("a bad or repeated flag is an error", () => {
    expect(() => takeAutoEffort("--auto-effort=huge go", "s")).toThrow("--auto-effort=huge names no level")
    expect(() => takeAutoEffort("--auto-effort= go", "s")).toThrow("low, medium, high, max")
    expect(() => takeAutoEffort("--auto-effort go --auto-effort=low", "s")).toThrow("only once")
  })

  test("alone, it asks for the suggested levels", () => {
    expect(takeAutoEffort("--auto-effort go", "s").notes[0]).toContain("`effort`")
  })

  test("it is announced once, and outlives the next message only in a run that had begun", () => {
    takeAutoEffort("--auto-effort=low go", "s")
    expect(announceAutoEffort("s", "ultrawork go")).toBe("Auto-effort for this run: low.")
    expect(autoEffortLevel("s", "explore", "first")).toBe("low")
    expect(announceAutoEffort("s", "go on")).toBeUndefined()
    expect([autoEffortLevel("s", "explore", "first"), autoEffortLevel("s", "explore", "second")]).toEqual([
      "low",
      undefined,
    ])
  })

  test("it lasts from a plan to the approved work", () => {
    takeAutoEffort("--auto-effort=max go", "p")
    announceAutoEffort("p", "go")
    autoEffortLevel("p", "metis", "planning")
    expect(announceAutoEffort("p", "yes")).toContain("max")
    expect(autoEffortLevel("p", "hephaestus", "work")).toBe("max")
    expect(announceAutoEffort("p", "thanks")).toBeUndefined()
  })
})
