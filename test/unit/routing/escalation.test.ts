import { expect, test } from "bun:test"
import { followRoute, mayEscalate, routeTask } from "../../../src/engine/task/task-route.ts"
import { freshJournal, session, tiers } from "./fixtures.ts"

freshJournal()

const plea = { reason: "too hard", evidence: "three failed attempts" }

test.each([
  ["with evidence", {}, {}, true, "a/main"],
  ["without evidence", {}, {}, false, undefined],
  ["from the top tier", {}, { category: "advanced" }, true, undefined],
  ["from a named model", {}, { model: "a/small" }, true, undefined],
  ["past an empty tier", { tiers: { ...tiers, standard: [] } }, {}, true, undefined],
  ["from a pinned tier", { pin: "quick" }, {}, true, undefined],
  ["from a pinned tier, when allowed", { pin: "standard", escalateFromPinned: true }, {}, true, "a/big"],
])("escalating %s", async (_, routing, changes, pleads, expected) => {
  const s = session({ routing: { tiers, ...routing } })
  const child = crypto.randomUUID()
  const task = { id: "t", agent: "explore", prompt: "look", needs: [], checks: [], maxIterations: 1, ...changes }
  const request = { runID: "run_1", task, parentID: s.sessionID, escalated: false }
  const first = await routeTask(s.app, request)
  if (first.kind !== "ready") throw new Error(first.reason)
  followRoute(child, request, first, { switched() {}, waiting() {} })
  if (pleads) await s.tool("adaptive_escalate", plea, child)

  const again = { ...request, escalated: true }
  const second: any = mayEscalate(s.app, child, request) ? await routeTask(s.app, again) : undefined
  expect(second?.model.model).toBe(expected)
  expect(mayEscalate(s.app, child, again)).toBe(false)
  expect(await s.command("why")).not.toContain(plea.evidence)
})
