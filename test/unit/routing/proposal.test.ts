import { expect, test } from "bun:test"
import { proposeTiers } from "../../../src/routing/proposal.ts"
import { model } from "./fixtures.ts"

const priced = (id: string, output: number) => model(id, { cost: { input: 0, output } })

test("models are split by price, and those no agent can use are left out", () => {
  const unusable = [model("a/embed", { tools: false }), model("a/tiny", { context: 4096 })]
  expect(proposeTiers([priced("a/big", 75), priced("a/small", 1), priced("b/mid", 15), ...unusable])).toEqual({
    quick: ["a/small"],
    standard: ["b/mid"],
    advanced: ["a/big"],
  })
})

test("a tier's first spare is from another provider", () => {
  const many = Array.from({ length: 12 }, (_, index) => priced(`a/m${index}`, index))
  expect(proposeTiers([...many, priced("b/top", 9.5)]).advanced).toEqual(["a/m11", "b/top", "a/m10"])
})

test("models that cannot be told apart are the standard tier", () => {
  expect(proposeTiers([model("l/a"), model("l/b")])).toEqual({ quick: [], standard: ["l/a", "l/b"], advanced: [] })
})

const listed = (id: string, output: number, released = "2026-09-01", more = {}) => {
  const listing = { family: id, released: Date.parse(released), outputs: ["text"], deprecated: false, ...more }
  return { ...priced(id, output), reasoning: true, listing }
}
const current = [listed("p/small", 1), listed("p/mid", 10), listed("p/big", 25)]

test.each([
  ["a voice model", listed("p/talk", 30, undefined, { outputs: ["text", "audio"] })],
  ["an image model", listed("p/draw", 30, undefined, { outputs: ["text", "image"] })],
  ["a computer-use model", listed("p/computer-use-preview", 30)],
  ["a fast edition", listed("p/big-fast", 50)],
  ["a slow edition", listed("p/small-flex", 0.5)],
  ["a dated copy", listed("p/mid-20260901", 10)],
  ["a name that moves", listed("p/big-latest", 25)],
  ["a price beyond reason", listed("p/huge", 180)],
  ["last year's model", listed("p/old", 60, "2025-09-01")],
  ["a model with a successor", listed("p/big-1", 40, "2026-08-01", { family: "p/big" })],
  ["a deprecated model", listed("p/gone", 30, undefined, { deprecated: true })],
  ["a tiny model", listed("p/mini-3b", 0.1)],
  ["a free model among paid ones", listed("p/gift", 0)],
])("%s in the catalogue is not proposed", (_, other) => {
  expect(proposeTiers([...current, other])).toEqual({ quick: ["p/small"], standard: ["p/mid"], advanced: ["p/big"] })
})

test("a subscription's unpriced models, and the user's own, are proposed", () => {
  const models = [...current, listed("plan/coder", 0, "2025-01-01"), model("local/qwen3:8b")]
  expect(Object.values(proposeTiers(models)).flat()).toEqual(expect.arrayContaining(["plan/coder", "local/qwen3:8b"]))
})
