import { expect, test } from "bun:test"
import { memoryApp } from "../../../harness/memory-host.ts"
import { features } from "../../../src/features/all.ts"
import { toolSchema } from "../../../src/host/tool-schema.ts"
import { readArguments } from "../../../src/tools/arguments.ts"
import { spawnAgent } from "../../../src/tools/spawn-agent.ts"
import { scratchFolder } from "../../scratch.ts"
import { drive } from "../engine/drive.ts"

function team() {
  const asked: string[] = []
  const host = memoryApp(scratchFolder(), {}, async ({ text }) => `Turn ${asked.push(text)}.`)
  return { asked, ...drive(host) }
}

test("a misnamed key is refused by name, and nothing runs", async () => {
  const { asked, spawn, loop } = team()
  await expect(spawn([{ id: "a" }, { id: "b", verify: "npm test" }])).rejects.toThrow(/"verify"\s+→ at agents\[1\]/)
  await expect(spawn([{ id: "a" }], { gate: "npm test" })).rejects.toThrow('Unrecognized key: "gate"')
  await expect(loop({ verify: "npm test" })).rejects.toThrow('Unrecognized key: "verify"')
  expect(asked).toEqual([])
})

test("a planner's reason and a null under any name are let through", async () => {
  expect(await team().spawn([{ id: "a", reason: "small", verify: null }], { timeout: null })).toContain("1 done")
})

test("the refusal costs the schema nothing", () => {
  const schema: any = toolSchema(spawnAgent.input)
  for (const node of [schema, schema.properties.agents.items]) expect(node).not.toContainKey("additionalProperties")
  expect(JSON.stringify(schema)).not.toContain("reason")
})

const tools = features.flatMap((feature) => feature.tools ?? [])
const read = (name: string, args: unknown) => readArguments(tools.find((tool) => tool.name === name).input, args)
const TASK = { agent: "worker", prompt: "Go" }

test.each<[string, unknown, object]>([
  ["batch_read", { paths: '["a.ts", "b c.ts"]' }, { paths: ["a.ts", "b c.ts"] }],
  ["batch_read", '{"paths": "a.ts:1-4"}', { paths: ["a.ts:1-4"] }],
  ["spawn_agent", { agents: TASK, background: "False" }, { agents: [TASK], background: false }],
  ["spawn_agent", { agents: [JSON.stringify(TASK)], budgetUsd: "0.5" }, { agents: [TASK], budgetUsd: 0.5 }],
  ["spawn_agent", { plan: "p", agents: "", inputs: '{"n": "3"}', branch: "" }, { plan: "p", inputs: { n: "3" } }],
  ["ast_search", { pattern: "[1]", rewrite: "", path: "", apply: "" }, { pattern: "[1]", rewrite: "" }],
  ["evolve_scan", { minScore: 0 }, { minScore: 0 }],
  ["evolve_apply", { plugins: "one", dryRun: 0 }, { plugins: ["one"], dryRun: true }],
  ["ralph_loop", { prompt: "Go", maxIterations: 0, iterationTimeoutMs: "0", budgetUsd: 0, land: "" }, { prompt: "Go" }],
])("%s reads %j as %j", (name, args, meant) => expect(read(name, args)).toEqual(meant))

test.each<[object, object]>([
  [{ each: '["a", 1]' }, { each: ["a", 1] }],
  [{ each: "[ab]*.ts" }, { each: "[ab]*.ts" }],
  [{ each: ["3", "", { a: null }] }, { each: ["3", "", { a: null }] }],
  [
    { review: "false", attempts: "3" },
    { review: false, attempts: 3 },
  ],
  [
    { review: "oracle", attempts: "a/big" },
    { review: "oracle", attempts: ["a/big"] },
  ],
  [
    { id: 2, needs: 1, effort: "High" },
    { id: "2", needs: ["1"], effort: "high" },
  ],
  [
    { schema: '{"const": null}', check: "true" },
    { schema: { const: null }, check: "true" },
  ],
  [{ effort: "", pick: "", maxIterations: 0, schema: "null", review: "", needs: [""] }, { needs: [] }],
])("a task's %j is read as %j", (fields, meant) => {
  expect(read("spawn_agent", { agents: [{ ...TASK, ...fields }] })).toEqual({ agents: [{ ...TASK, ...meant }] })
})

test.each([
  { protect: "a/**, b/**" },
  { protect: "['a/**']" },
  { check: true },
  { check: 0 },
  { attempts: 99 },
  { maxIterations: -1 },
  { isolate: "maybe" },
  { effort: "huge" },
  { prompt: "" },
])("a task's %j is refused, and the example has that argument", (fields) => {
  const example = exampleAfter("spawn_agent", { agents: [{ ...TASK, ...fields }] })
  expect(example.agents[0]).toContainKeys(["agent", "prompt", ...Object.keys(fields)])
})

test.each(tools.map(({ name, input }) => [name, input] as const))("%s accepts its own example", (name, input) => {
  const wrong = Object.fromEntries([...Object.keys(input.shape), "unknown"].map((key) => [key, [[true]]]))
  const example = exampleAfter(name, wrong)
  expect(Object.keys(example)).toEqual(Object.keys(input.shape))
  expect(read(name, example)).toEqual(example)
})

function exampleAfter(name: string, args: object) {
  try {
    read(name, args)
  } catch (error) {
    return JSON.parse(error.message.split("A call of the right form: ")[1])
  }
  throw new Error("It was accepted")
}
