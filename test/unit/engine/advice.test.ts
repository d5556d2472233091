import { expect, test } from "bun:test"
import { advice } from "../../../src/engine/report/advice.ts"
import { chatSummary } from "../../../src/engine/report/chat.ts"
import { applyEvent, newRun } from "../../../src/run/fold.ts"

const changes = { files: ["a.js"], alteredTests: [], kept: { from: "0", to: "1" } }
const finished = (outcome: object) => ({ type: "finished", outcome: { report: "", changes, ...outcome } })
const gated = (outcome: string) => ({ type: "gated", gate: { breakages: [], verdicts: [{ command: "t", outcome }] } })
const merged = [{ type: "merged", from: "0", to: "1" }, finished({ status: "done" })]
const handedOver = { type: "handed-over", tip: "1", landings: [{ task: "a", from: "0", to: "1" }] }
const notLanded = finished({ status: "failed", cause: "landing", detail: "" })

function ended(events: object[], plan = {}) {
  const tasks = [{ id: "a", needs: [], checks: [], isolate: {} }]
  const usual = { tasks, budget: { usd: 1, tokens: 1 }, line: { base: "0", merges: [] }, landing: { land: "changes" } }
  const run = newRun("run_1", { ...usual, gateCommands: ["t"], ...plan } as any, 0)
  for (const event of [{ type: "answered" }, ...events, { type: "ended" }])
    applyEvent(run, { task: "a", at: 1, ...event } as any)
  return run
}

test.each([
  ["a stop before the gate", merged, {}, /^The work of a is held back\. .*"resume".*unchecked: .*"apply"/],
  ["work that hangs the gate", [...merged, gated("timed-out")], {}, /^The work of a is held back, and may hang/],
  ["a slow gate", [...merged, handedOver, gated("timed-out")], {}, /^.*time limit\. Run the tests nearest/],
  ["a refused gate", [...merged, handedOver, gated("passed")], { gateRefusal: "No." }, /^.*Do not run those/],
  ["a regression", [{ type: "checked", result: { name: "t" } }, notLanded], {}, /^The work of a stays out.*task: "a"/],
  ["a conflict with the user", [notLanded], {}, /^The work of a passed, but .* no model call/],
])("after %s the model gets the one way on that fits", (_name, events, plan, way) => {
  expect(advice(ended(events, plan))).toEqual([expect.stringMatching(way)])
})

test("the chat says how to get work that a stop left kept", () => {
  expect(chatSummary(ended(merged))).toEqual({ level: "warning", text: expect.stringContaining("/run-apply run_1") })
})

test("the chat marks where it cut a long reason", () => {
  const failed = finished({ status: "failed", cause: "landing", detail: "it breaks a test, ".repeat(50) })
  expect(chatSummary(ended([failed])).text).toMatch(/it breaks.*… · a\.js/)
})
