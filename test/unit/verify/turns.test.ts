import { expect, test } from "bun:test"
import { availableParallelism } from "node:os"
import { setImmediate } from "node:timers/promises"
import { inTurn } from "../../../src/verify/turns.ts"

/** A check that runs until it is let go. */
function held(alone = false, signal?: AbortSignal) {
  const { promise, resolve } = Promise.withResolvers<object>()
  const check = {
    hasBegun: false,
    done: inTurn({ alone, signal }, () => {
      check.hasBegun = true
      return promise
    }),
    letGo() {
      resolve({})
      return check.done
    },
  }
  return check
}

async function begun(...checks: { hasBegun: boolean }[]) {
  await setImmediate()
  return checks.map(({ hasBegun }) => hasBegun)
}

test("no more checks run at once than the machine has room for, and they know that they overlapped", async () => {
  const room = Math.max(3, availableParallelism() >> 1)
  const checks = Array.from({ length: room + 2 }, () => held())
  expect((await begun(...checks)).filter(Boolean)).toHaveLength(room)
  const [first] = await Promise.all(checks.map((check) => check.letGo()))
  expect([first, await held().letGo()]).toEqual([{ overlapped: true }, { overlapped: false }])
})

test("others pass one that waits to run alone, but only while the suite ahead of it runs", async () => {
  const [suite, loner, quick] = [held(), held(true), held()]
  expect(await begun(suite, loner, quick)).toEqual([true, false, true])
  await suite.letGo()
  const late = held()
  expect(await begun(loner, late)).toEqual([false, false])
  await quick.letGo()
  expect(await begun(loner, late)).toEqual([true, false])
  expect(await loner.letGo()).toEqual({ overlapped: false })
  await late.letGo()
})

test("one that is stopped while it waits never runs, and holds nobody up", async () => {
  const stop = new AbortController()
  const [first, stopped, later] = [held(true), held(true, stop.signal), held()]
  stop.abort("stopped")
  expect(await stopped.done.catch((reason) => reason)).toBe("stopped")
  await first.letGo()
  expect(await begun(stopped, later)).toEqual([false, true])
  await later.letGo()
})
