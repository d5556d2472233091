import { expect, test } from "bun:test"
import { memoryApp } from "../../../harness/memory-host.ts"
import { taskLimits } from "../../../src/hooks/task-limits.ts"
import { scratchFolder } from "../../scratch.ts"

test("the host's own task tool stops at the depth limit too", async () => {
  const { app, call } = memoryApp(scratchFolder(), { safety: { maxDepth: 2 } }, async () => "")
  const childOf = (parentID: string) => app.host.createChild({ parentID, agent: "worker", rules: [] })
  const delegate = (sessionID: string) => taskLimits.beforeTool({ sessionID, tool: "task", writes: [] }, app)
  const child = await childOf(call.sessionID)
  expect([await delegate(call.sessionID), await delegate(child)]).toEqual([undefined, undefined])
  expect((await delegate(await childOf(child))).refusal).toContain("Delegation stops at depth 2")
})
