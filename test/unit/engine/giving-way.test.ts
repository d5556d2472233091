import { expect, test } from "bun:test"
import { memoryApp } from "../../../harness/memory-host.ts"
import { scratchFolder } from "../../scratch.ts"
import { drive } from "./drive.ts"

const tasks = (count: number) => Array.from({ length: count }, (_, index) => ({ id: `t${index}` }))
const unlimited = (safety = {}) => ({
  background_task: { defaultConcurrency: 0 },
  safety: { maxTotalSpawned: 0, ...safety },
})

/** Counts how often `note` is called in each turn of the event loop. */
function turnCounter() {
  const counts = [0]
  let timer = setImmediate(function turn() {
    if (counts.at(-1) > 0) counts.push(0)
    timer = setImmediate(turn)
  })
  return {
    note: () => counts[counts.length - 1]++,
    most: () => Math.max(...counts),
    [Symbol.dispose]: () => clearImmediate(timer),
  }
}

test("with no limit, a large run starts a few children in each turn of the event loop", async () => {
  using started = turnCounter()
  const host = memoryApp(scratchFolder(), unlimited(), async () => `Number ${started.note()}.`)
  expect(await drive(host, "reader").spawn(tasks(100))).toContain("100 done")
  // Batches of 32, of which the first two get their slots together.
  expect(started.most()).toBeWithin(32, 65)
})

test("the longest chain of a large run starts first, wherever it is listed", async () => {
  const asked: string[] = []
  const host = memoryApp(scratchFolder(), { background_task: { defaultConcurrency: 1 } }, async ({ text }) => {
    asked.push(text)
    return "Done."
  })
  await drive(host, "reader").spawn([...tasks(40), { id: "last", needs: ["t39"] }])
  expect(asked.slice(0, 2)).toEqual(["t39", "t0"])
})

test("children that waited for the budget go on one in each turn of the event loop", async () => {
  using stepped = turnCounter()
  // A step that has not been measured is taken to cost more than this.
  const host = memoryApp(scratchFolder(), unlimited({ budgetUsd: 0.1 }), async ({ step, watch }) => {
    await step()
    stepped.note()
    await new Promise(setImmediate)
    watch({ kind: "step", model: "a/one", usage: { tokens: 1, cost: 0.0001 } })
    return "Done."
  })
  expect(await drive(host, "reader").spawn(tasks(10))).toContain("10 done")
  expect(stepped.most()).toBe(1)
})
