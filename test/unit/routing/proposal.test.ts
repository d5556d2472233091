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
