import { expect, test } from "bun:test"
import { type ChildTurn, memoryApp } from "../../../harness/memory-host.ts"
import { until } from "../../../harness/until.ts"
import { claimRequest, currentOutages, markHealthy, recordSetback } from "../../../src/routing/health.ts"
import { scratchFolder } from "../../scratch.ts"
import { drive } from "../engine/drive.ts"
import { freshJournal, session } from "./fixtures.ts"

freshJournal()

/** Long enough ago that the model is due for a probe. */
function openBreaker(model: string) {
  for (const ago of [90, 80, 70]) recordSetback(model, "outage", undefined, Date.now() - ago * 1000)
}

/** The scripted children report nothing about their model, so a probe stays out for the rest of the test. */
function team(quick: string[], concurrency: number, play: (turn: ChildTurn, used: string[]) => unknown) {
  const used: string[] = []
  const settings = { routing: { tiers: { quick } }, background_task: { defaultConcurrency: concurrency } }
  const memory = memoryApp(scratchFolder(), settings, async (turn) => {
    used.push(turn.model?.model ?? "")
    await play(turn, used)
    return "done"
  })
  return { used, ...drive(memory) }
}

const quick = (...ids: string[]) => ids.map((id) => ({ id, category: "quick" }))

test("of the tasks that were queued when a breaker opened, one probes the model", async () => {
  const { spawn, used } = team(["a/one", "b/one"], 1, (_, { length }) => length === 1 && openBreaker("a/one"))
  await spawn(quick("first", "second", "third", "fourth"))
  expect(used).toEqual(["a/one", "a/one", "b/one", "b/one"])
})

test("a task's next turn passes the gate too", async () => {
  const { spawn, used } = team(["a/one", "b/one"], 1, () => {
    openBreaker("a/one")
    claimRequest("a/one")
  })
  await spawn([{ id: "twice", category: "quick", check: "false", maxIterations: 2 }])
  expect(used).toEqual(["a/one", "b/one"])
})

test("a task in the queue does not hold the probe", async () => {
  openBreaker("a/one")
  const outages: number[] = []
  const { spawn, used, latest } = team(["a/one"], 1, async () => {
    await until(() => latest().tasks.get("queued").spans.length > 0)
    outages.push(currentOutages().size)
  })
  await spawn([{ id: "ahead", model: "b/one" }, ...quick("queued")])
  expect(used).toEqual(["b/one", "a/one"])
  expect(outages).toEqual([0, 1])
})

test("a queued task whose whole tier went out is parked, and asks nothing", async () => {
  const { spawn, used, outcome } = team(["a/one"], 1, () => recordSetback("a/one", "quota", undefined))
  await spawn(quick("first", "second"))
  expect([used, outcome("second").status]).toEqual([["a/one"], "parked"])
})

test("a held request does not take the probe of a model that it cannot be sent to", async () => {
  const s = session({ routing: { mode: "active", tiers: { advanced: ["a/big", "b/main"] } } })
  recordSetback("a/big", "rate-limit", Date.now() + 60_000)
  recordSetback("b/main", "quota", undefined)
  await s.say("go")
  markHealthy("b/main")
  openBreaker("b/main")
  expect(await s.fail({ status: 429 })).toEqual({ action: "continue", model: { model: "b/main" } })
})
