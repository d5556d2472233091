import { expect, test } from "bun:test"
import { startInProcess } from "../../../harness/memory/in-process.ts"
import { scratchFolder } from "../../scratch.ts"

test("a long skill stays whole, where other output is cut", async () => {
  const { at } = startInProcess(scratchFolder())
  const output = "Follow this step.\n".repeat(2000)
  const lengthFrom = async (tool: string) =>
    (await at("afterTool", { tool, input: {}, reads: [], writes: [], output })).output.length
  expect([await lengthFrom("skill"), (await lengthFrom("bash")) < 30_000]).toEqual([output.length, true])
})
