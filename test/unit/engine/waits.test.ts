// Slow: it makes workspaces.
import { expect, onTestFinished, setSystemTime, test } from "bun:test"
import { memoryApp } from "../../../harness/memory-host.ts"
import { until } from "../../../harness/until.ts"
import { liveRuns } from "../../../src/engine/live.ts"
import { queueUp } from "../../../src/engine/waits.ts"
import { runningCommands } from "../../../src/journal/running-commands.ts"
import { markHealthy, recordSetback } from "../../../src/routing/health.ts"
import { criticalPath, pathSteps } from "../../../src/run/critical-path.ts"
import type { Run } from "../../../src/run/state.ts"
import { inTurn } from "../../../src/verify/turns.ts"
import { scratchFolder } from "../../scratch.ts"
import { meeting, project } from "./careless.ts"
import { drive } from "./drive.ts"

const waitsOf = ({ waits }: Run, ...kinds: string[]) =>
  waits
    .filter((wait) => kinds.length === 0 || kinds.includes(wait.for))
    .map(({ task = "gate", for: what, on }) => `${task}: ${what}${on ? ` ${on.task ?? "gate"}` : ""}`)
const pathOf = (run: Run) =>
  pathSteps(run, criticalPath(run, run.endedAt))
    .slice(0, -1)
    .map(({ name }) => name)

function readers(child: Parameters<typeof memoryApp>[2], settings = {}) {
  return drive(memoryApp(scratchFolder(), settings, child), "reader")
}

test("a task waits for its need, and not for one that ends at the same moment with slots free", async () => {
  const together = meeting(2)
  const { spawn, latest } = readers(async ({ text }) => {
    if (!text.startsWith("api")) await together()
    return Bun.sleep(5).then(() => "Done.")
  })
  await spawn([{ id: "design" }, { id: "docs" }, { id: "api", needs: ["design"] }])
  expect([waitsOf(latest()), pathOf(latest())]).toEqual([["api: need design"], ["design", "api"]])
})

test("the path goes through a fan-out's items, each of which got the slot of the one before", async () => {
  const { spawn, latest } = readers(() => Bun.sleep(5).then(() => "Done."), {
    background_task: { defaultConcurrency: 1 },
  })
  await spawn([
    { id: "all", each: [1, 2, 3] },
    { id: "sum", needs: ["all"] },
  ])
  expect(waitsOf(latest())).toEqual(["all[2]: slot all[1]", "all[3]: slot all[2]", "all: need all[3]", "sum: need all"])
  expect(pathOf(latest())).toEqual(["3 items of all", "sum"])
})

test("near the end of a budget, a step waits for the one under way", async () => {
  const { spawn, latest } = readers(
    async ({ step, watch }) => {
      await step()
      await until(() => latest().tasks.get("b").spans.length > 2)
      watch({ kind: "step", model: "a/one", usage: { tokens: 1, cost: 0.001 } })
      return "Done."
    },
    { safety: { budgetUsd: 0.01 } },
  )
  await spawn([{ id: "a" }, { id: "b" }])
  expect(waitsOf(latest())).toEqual(["b: budget a"])
})

test("a writer waits for its turn in place, and for one that holds its files", async () => {
  const { spawn, latest } = project({}, ({ name, write }) => write({ [name]: "1" }))
  await spawn([
    { id: "a", isolate: false },
    { id: "b", isolate: false },
  ])
  expect([waitsOf(latest(), "checkout"), pathOf(latest()).slice(0, 2)]).toEqual([["b: checkout a"], ["a", "b"]])
  await spawn([
    { id: "c", files: ["c", "d"] },
    { id: "d", files: ["d"] },
  ])
  expect([waitsOf(latest(), "files"), pathOf(latest())]).toEqual([["d: files c"], ["c", "d", "final checks"]])
})

test("a writer waits to merge behind whoever has the line", async () => {
  const { isolate, latest } = project({}, async ({ write }) => {
    const [live] = liveRuns().filter(({ run }) => run.id === latest().id)
    const turn = await queueUp({ live, stop: new AbortController() }, live.lineQueue, "merge")
    void until(() => live.lineQueue.pendingCount > 0).then(() => turn[Symbol.dispose]())
    await write({ a: "1" })
  })
  await isolate({ id: "a" })
  expect(waitsOf(latest(), "merge")).toEqual(["a: merge gate"])
})

test("a check waits for its turn behind another run's", async () => {
  const holder = { run: "run_other", task: "suite" }
  const free = Promise.withResolvers<object>()
  void inTurn({ alone: true, waiter: { holder, waited() {} } }, () => free.promise)
  const { spawn, latest } = readers(() => "Done.")
  const report = spawn([{ id: "look", check: "true" }])
  await until(() => latest() && runningCommands(latest()).length > 0)
  await Bun.sleep(5)
  free.resolve({})
  await report
  expect(pathOf(latest())).toContain("waiting for a turn to run checks behind suite of run_other")
})

test("the gate, and then the review, send a task back", async () => {
  let reviews = 0
  const { spawn, latest } = project(
    {},
    async ({ agent, turn, write }) => {
      if (agent === "momus") return { outcome: "succeeded", text: reviews++ === 0 ? "It is wrong.\nBLOCK" : "APPROVE" }
      await write({ "a.js": ["bad", "good", "better"][turn] })
    },
    { verify: { review: true, gate: "! grep -qs bad a.js" } },
  )
  await spawn([{ id: "a" }])
  expect(waitsOf(latest(), "gate", "review").filter((wait) => wait.startsWith("a:"))).toEqual(["a: gate", "a: review"])
  expect(
    pathOf(latest())
      .filter((name) => !name.startsWith("waiting"))
      .join(", "),
  ).toStartWith("a, final checks, a, final checks, review, final checks, a, final checks")
})

test("of two writers that conflict in one file, the later waits for the earlier to mend", async () => {
  const [together, mended] = [meeting(3), [] as string[]]
  const { isolate, latest } = project({ "a.txt": "" }, async ({ name, turn, write }) => {
    if (turn === 0) await together()
    else if (mended.push(name) === 1)
      await until(() => liveRuns().some(({ run, menders }) => run.id === latest().id && menders.size === 2))
    await write({ "a.txt": `${name} ${turn}\n` })
  })
  await isolate({ id: "a" }, { id: "b" }, { id: "c" })
  expect(waitsOf(latest(), "merge").at(-1)).toBe(`${mended[1]}: merge ${mended[0]}`)
})

test("a parked task wakes while its run goes on, and has waited for a model", async () => {
  const [reset, woken] = [Date.now() + 3_600_000, Promise.withResolvers<string>()]
  onTestFinished(() => {
    setSystemTime()
    markHealthy("b/one")
  })
  recordSetback("b/one", "quota", reset)
  const { spawn, latest, outcome } = readers(
    async ({ text }) => {
      if (text.startsWith("parked")) woken.resolve("Done.")
      else {
        await until(() => outcome("parked")?.status === "parked")
        setSystemTime(outcome("parked").until)
      }
      return woken.promise
    },
    { routing: { tiers: { quick: ["b/one"] } } },
  )
  await spawn([
    { id: "other", model: "a/one" },
    { id: "parked", category: "quick" },
  ])
  expect([outcome("parked").status, waitsOf(latest(), "model")]).toEqual(["done", ["parked: model"]])
})
