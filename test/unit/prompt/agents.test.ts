import { expect, test } from "bun:test"
import { configSchema } from "../../../src/config/schema.ts"
import { actionFor } from "../../../src/host/rules.ts"
import { loadAgents } from "../../../src/prompt/agents.ts"

const personas = ["spec", "standard"]
const load = (config: object = {}) =>
  loadAgents(configSchema.parse(config)).filter(({ name }) => !personas.includes(name))
const agent = (name: string, config?: object) => load(config).find((found) => found.name === name)
const may = (name: string, permission: string, pattern = "*", config?: object) =>
  actionFor(
    [{ permission: "*", pattern: "*", action: "allow" }, ...(agent(name, config)?.rules ?? [])],
    permission,
    pattern,
  )
const whoMay = (permission: string, pattern?: string) =>
  load().flatMap(({ name }) => (may(name, permission, pattern) === "deny" ? [] : [name]))

test("ships ten agents in three tiers, with Sisyphus the only primary", () => {
  const tiers = Object.groupBy(load(), ({ tier }) => tier ?? "none")
  expect(
    Object.entries(tiers)
      .map(([tier, agents]) => `${tier}: ${agents.map(({ name }) => name)}`)
      .sort(),
  ).toEqual([
    "advanced: momus,sisyphus",
    "quick: atlas,explore,librarian,scout",
    "standard: hephaestus,metis,multimodal-looker,oracle",
  ])
  expect(load().filter(({ mode }) => mode !== "subagent")).toMatchObject([{ name: "sisyphus" }])
})

test("prompts stay short", () => {
  for (const { name, prompt } of load()) expect(prompt.length).toBeLessThan(name === "sisyphus" ? 3500 : 2000)
})

test("only two agents can change files, by any tool", () => {
  for (const tool of ["edit", "someserver_write"]) expect(whoMay(tool)).toEqual(["hephaestus", "sisyphus"])
  expect(whoMay("bash", "rm a.txt")).toEqual(["hephaestus", "sisyphus"])
  expect(whoMay("ledger_save")).toEqual(["atlas", "sisyphus"])
  expect(whoMay("spawn_agent")).toEqual(["sisyphus"])
  expect(whoMay("task")).toEqual([])
})

test("a read-only agent may load skills and ask the language server", () => {
  for (const name of ["atlas", "explore", "librarian", "metis", "momus", "oracle", "scout"]) {
    expect([name, may(name, "skill"), may(name, "lsp")]).toEqual([name, "allow", "allow"])
  }
})

test("an allowlist keeps the host's guards", () => {
  expect(may("explore", "read", "/project/.env")).toBe("ask")
  expect(may("explore", "external_directory", "/elsewhere/*")).toBe("ask")
})

test("the user's settings come last", () => {
  const agents = { oracle: { prompt: "Mine.", prompt_append: "More.", mode: "all", permission: { bash: "ask" } } }
  expect(agent("oracle", { agents })).toMatchObject({ prompt: "Mine.\n\nMore.", mode: "all" })
  expect(may("oracle", "bash", "git log", { agents })).toBe("ask")
})

test("a prompt for one of the host's agents keeps its mode", () => {
  const agents = { plan: { prompt: "Ours" }, general: { prompt: "Ours" }, mine: { prompt: "Ours" } }
  expect(Object.keys(agents).map((name) => agent(name, { agents })?.mode)).toEqual(["primary", "subagent", "all"])
})

test("a new name needs a prompt, and a disabled agent is gone", () => {
  const names = load({ agents: { mine: { prompt: "Hi" }, bare: {} }, disabled_agents: ["scout"] }).map(
    ({ name }) => name,
  )
  expect(names).toContain("mine")
  expect(names).not.toContain("bare")
  expect(names).not.toContain("scout")
})

test("without spawn_agent, Sisyphus has the host's task tool", () => {
  expect(may("sisyphus", "task", "*", { disabled_tools: ["spawn_agent"] })).toBe("allow")
})
