import { expect, test } from "bun:test"
import { join } from "node:path"
import {
  allHealth,
  claimRequest,
  currentOutages,
  markHealthy,
  recordSetback,
  recordSuccess,
} from "../../../src/routing/health.ts"
import { freshJournal } from "./fixtures.ts"

freshJournal()

/** Fails the model each time it comes back, and returns when it next does. */
function failRepeatedly(kind: "outage" | "rate-limit" | "stream", times: number, from = 1000): number {
  let now = from
  for (let count = 0; count < times; count++) {
    if (kind === "stream") recordSuccess("a/m", now)
    recordSetback("a/m", kind, undefined, now)
    now = currentOutages(now).get("a/m")?.until ?? now
  }
  return now
}

test("a 429 sets a wait and never opens the breaker", () => {
  const back = failRepeatedly("rate-limit", 6)
  expect(currentOutages(back - 1).get("a/m")?.why).toBe("is rate limited")
  expect([claimRequest("a/m", back), claimRequest("a/m", back)]).toEqual([true, true])
})

test.each(["outage", "stream"] as const)("three of kind %s open the breaker, and a good probe closes it", (kind) => {
  const back = failRepeatedly(kind, 3)
  expect([claimRequest("a/m", back - 1), claimRequest("a/m", back), claimRequest("a/m", back)]).toEqual([
    false,
    true,
    false,
  ])
  expect(currentOutages(back).get("a/m")?.why).toBe("is being probed")
  recordSuccess("a/m", back + 1)
  expect([currentOutages(back + 2).size, claimRequest("a/m", back + 2), claimRequest("a/m", back + 2)]).toEqual([
    0,
    true,
    true,
  ])
})

test("a probe that never reports back is replaced", () => {
  const back = failRepeatedly("outage", 3)
  expect([claimRequest("a/m", back), claimRequest("a/m", back + 61_000)]).toEqual([true, true])
})

test("requests that fail together count once", () => {
  for (let request = 0; request < 8; request++) recordSetback("a/m", "outage", undefined, 1000 + request)
  expect([claimRequest("a/m", 3000), claimRequest("a/m", 3000)]).toEqual([true, true])
})

test("a request from before the limit does not lift it", () => {
  recordSetback("a/m", "rate-limit", 60_000, 1000)
  recordSuccess("a/m", 900)
  expect(currentOutages(2000).get("a/m")?.until).toBe(60_000)
})

test("of several processes, one gets the probe", async () => {
  const back = failRepeatedly("outage", 3)
  const source = JSON.stringify(join(import.meta.dir, "../../../src/routing/health.ts"))
  const code = `console.log((await import(${source})).claimRequest("a/m", ${back}))`
  const ask = () => Bun.spawn([process.execPath, "-e", code], { env: process.env }).stdout.text()
  const answers = await Promise.all([ask(), ask(), ask()])
  expect(answers.map((answer) => answer.trim()).sort()).toEqual(["false", "false", "true"])
}, 60_000)

test("errors inside accepted responses open the breaker, unless a whole answer came between them", () => {
  const play = (answersBetween: number) => {
    markHealthy("a/m")
    for (const now of [10_000, 20_000, 30_000]) {
      for (let answer = 0; answer <= answersBetween; answer++) recordSuccess("a/m", now - 10 + answer)
      recordSetback("a/m", "outage", undefined, now, true)
    }
    return allHealth()[0].health.open
  }
  expect([play(0), play(1)]).toEqual([true, false])
})
