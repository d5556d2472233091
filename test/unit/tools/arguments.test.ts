import { expect, test } from "bun:test"
import { memoryApp } from "../../../harness/memory-host.ts"
import { toolSchema } from "../../../src/host/tool-schema.ts"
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
  expect(JSON.stringify(toolSchema(spawnAgent.input))).not.toMatch(/additionalProperties|reason/)
})
