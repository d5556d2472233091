import { expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { until } from "../../../harness/until.ts"
import { features } from "../../../src/features/all.ts"
import { runHooks } from "../../../src/hooks/hook.ts"
import { project } from "./careless.ts"

const hooks = features
  .flatMap(({ hooks = [] }) => hooks)
  .filter(({ name }) => name === "user-speaks" || name === "background-results")

/** The test plays the user's session, in which one task writes the file `a` once it may. */
function chat() {
  const working = Promise.withResolvers<void>()
  const made = project({ "b.txt": "" }, ({ write }) => working.promise.then(() => write({ a: "1" })))
  const at = (name: any, moment = {}) => runHooks(hooks, name, { sessionID: made.call.sessionID, ...moment }, made.app)
  return {
    ...made,
    at,
    say: (moment = {}) => at("message", { fromUser: true, notes: [], ...moment }),
    finishTask: working.resolve,
    hasArrived: () => existsSync(join(made.folder, "a")),
    async expectHeld() {
      working.resolve()
      await until(() => made.latest().tasks.get("a").outcome)
      await Bun.sleep(500)
      expect([made.latest().status, existsSync(join(made.folder, "a"))]).toEqual(["running", false])
    },
  }
}

test("a run that starts while a message is unread does not hold the turn, and a wait for it answers that message", async () => {
  const { at, say, spawn, runs, expectHeld, hasArrived, sent } = chat()
  await at("request")
  await say()
  expect(await spawn([{ id: "a" }])).toContain("goes on in the background")
  await at("request", { isBehind: () => true })
  expect(await runs({ action: "wait" })).toContain("the wait is over")
  await at("idle", { isBehind: () => true })
  await expectHeld()
  await at("request")
  expect(await runs({ action: "wait" })).toContain("a: done")
  expect([hasArrived(), sent]).toEqual([true, []])
})

test("under `opencode run` a message ends the wait for background work, whose results end a later turn", async () => {
  const { at, say, spawn, app, expectHeld, hasArrived, sent } = chat()
  app.host.headless = true
  await spawn([{ id: "a" }], { background: true })
  const waiting = at("idle")
  await Bun.sleep(10)
  await say()
  expect((await waiting).continuation).toBeUndefined()
  await expectHeld()
  await at("request")
  expect((await at("idle")).continuation).toContain("a: done")
  expect([hasArrived(), sent]).toEqual([true, []])
})

test("Esc on the answer leaves a background run's work held, and says so", async () => {
  const { at, say, spawn, app, expectHeld, hasArrived } = chat()
  const shown: string[] = []
  app.host.show = async (_, text) => void shown.push(text)
  await spawn([{ id: "a" }], { background: true })
  await say()
  await at("aborted")
  expect(shown).toEqual([expect.stringContaining("until your next message has an answer")])
  await expectHeld()
  await say()
  await at("idle")
  await until(hasArrived)
})

test("a message that the user queued for the end of the turn waits for it", async () => {
  const { at, say, spawn, finishTask } = chat()
  await at("request")
  await say({ isQueued: true })
  finishTask()
  expect(await spawn([{ id: "a" }])).toContain("a: done")
})
