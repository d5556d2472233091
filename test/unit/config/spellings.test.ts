import { expect, test } from "bun:test"
import { Validator } from "@cfworker/json-schema"
import { packagePath } from "../../../src/base/paths.ts"
import { readConfigFile } from "../../../src/config/host-config.ts"
import { useHome } from "./home.ts"

const home = useHome()
const editor = new Validator(readConfigFile(packagePath("schema", "opencode-ultra.schema.json")), "7")

const split = { providerID: "a", id: "vendor/small", variant: "high" }
const joined = { model: "a/vendor/small", variant: "high" }

test.each<[string, object, object]>([
  ["a tier", { routing: { tiers: { quick: [split, "b/x"] } } }, { routing: { tiers: { quick: [joined, "b/x"] } } }],
  ["the pin", { routing: { pin: split } }, { routing: { pin: joined } }],
  ["spares", { agents: { momus: { fallback_models: [split] } } }, { agents: { momus: { fallback_models: [joined] } } }],
  ["a category", { categories: { ui: { models: [split] } } }, { categories: { ui: { models: [joined] } } }],
  ["no pin", { routing: { pin: null } }, {}],
  [
    "capabilities",
    { routing: { capabilities: { models: [{ providerID: "a", id: "x", tools: false, context: 9000 }] } } },
    { routing: { capabilities: { "a/x": { tools: false, context: 9000 } } } },
  ],
])("both spellings of %s mean the same, to an editor too", (_, other, usual) => {
  const [first, second] = [other, usual].map((config) => {
    expect(editor.validate(config).errors).toEqual([])
    home.user(config)
    const { references, warnings, config: read } = home.settings()
    return { read, warnings, names: references.map(({ name }) => name) }
  })
  expect(first).toEqual({ ...second, warnings: [] })
})

test("a project's null lifts the user's pin, and one entry may stand for a list", () => {
  home.user({ routing: { pin: "quick" } })
  home.repository({ routing: { pin: null, tiers: { quick: { providerID: "a", modelID: "x" } } } })
  const { pin, tiers } = home.settings().config.routing
  expect([pin, tiers.quick]).toEqual([undefined, [{ model: "a/x" }]])
})

test("a half-written entry is named, and the others hold", () => {
  const models = [{ providerID: "a", id: "x", tools: "no" }, { id: "y" }, { providerID: "a", id: "z", tools: true }]
  const config = { routing: { tiers: { quick: [{ providerID: "a" }, split] }, capabilities: { models } } }
  home.user(config)
  const { routing } = home.settings().config
  expect(routing).toMatchObject({ tiers: { quick: [joined] }, capabilities: { "a/z": { tools: true } } })
  expect(home.settings().warnings.join("\n")).toMatch(
    /tiers\.quick\.0\.model is ignored: expected "provider\/model".*a\/x\.tools is ignored.*models\.1 is ignored/s,
  )
  expect(editor.validate(config).valid).toBe(false)
})
