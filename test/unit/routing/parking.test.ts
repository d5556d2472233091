import { expect, setSystemTime, test } from "bun:test"
import { join } from "node:path"
import { until } from "../../../harness/until.ts"
import { stopCommand } from "../../../src/commands/stop.ts"
import { cancel } from "../../../src/engine/control.ts"
import { meaning } from "../../../src/host/errors.ts"
import { showPresence } from "../../../src/journal/presence.ts"
import type { StoredRun } from "../../../src/journal/runs.ts"
import { isParked, type Parked, parkedWork, parkingKey, waitingWork } from "../../../src/routing/parking.ts"
import { park, rearm } from "../../../src/routing/waking.ts"
import { stoppedClock } from "../../clock.ts"
import { freshJournal, limited, session } from "./fixtures.ts"

freshJournal()

const HOUR = 3_600_000
const soon = (sessionID: string) => ({ sessionID, until: Date.now() + 20, models: [], selections: [] })

/** Work that a process which has since ended left behind. */
function leftBehind(sessionID: string, changes: Partial<Parked>) {
  const { pid } = Bun.spawnSync(["git", "--version"])
  const work: Parked = {
    ...soon(sessionID),
    directory: "/project",
    state: "armed",
    wakes: 0,
    restarts: 0,
    pid,
    ...changes,
  }
  parkedWork.put(parkingKey(work), work)
}

// First, because start-up happens once in a process.
test("a run that is resumed before start-up has finished is not lost", async () => {
  const s = session()
  const woken: string[] = []
  leftBehind(s.sessionID, { runID: "run_1", state: "held" })
  const answer = s.command("resume")
  await until(() => !isParked(s.sessionID))
  rearm(s.app, (_app, runID) => woken.push(runID))
  expect([await answer, woken]).toEqual(["Continuing the parked work.", ["run_1"]])
})

test("with no tiers, a reset 19 hours away parks, and /adaptive resume continues at once", async () => {
  using _clock = stoppedClock()
  const s = session()
  await s.say("the original prompt")
  expect(await s.fail(limited(19 * 3600))).toMatchObject({
    action: "stop",
    message: expect.stringContaining("in 19h 0m"),
  })
  expect(await s.command("status")).toContain("wake 1 of 3")
  await s.command("resume")
  expect(s.sent).toEqual([expect.stringContaining("Carry on from where you stopped")])
  expect([await s.command("health"), await s.command("resume")]).toEqual([
    "Every model is healthy.",
    "Nothing is parked in this session.",
  ])
})

test("work wakes three times, and then waits for the user", async () => {
  const s = session()
  for (let wakes = 1; wakes <= 3; wakes++) {
    park(s.app, soon(s.sessionID))
    await until(() => s.sent.length === wakes)
  }
  expect(park(s.app, soon(s.sessionID))).toContain("waits for /adaptive resume")
  expect(waitingWork(s.sessionID)).toMatchObject([{ state: "held" }])
})

test("a headless run gets the reset time and arms nothing", () => {
  const s = session({}, { headless: true })
  expect(park(s.app, soon(s.sessionID))).toContain("The limit resets at")
  expect(waitingWork(s.sessionID)).toMatchObject([{ state: "held" }])
})

test("cancelling, or picking another model, prevents the wake", async () => {
  using clock = stoppedClock()
  const [cancelled, picked] = [session(), session()]
  park(cancelled.app, soon(cancelled.sessionID))
  await cancelled.command("cancel")
  park(picked.app, { ...soon(picked.sessionID), selections: ["b/main"] })
  clock.advance(20)
  await until(() => picked.shown.some((text) => text.includes("you picked a/main")))
  expect([cancelled.sent, picked.sent, isParked(picked.sessionID)]).toEqual([[], [], false])
})

test("a wake that the host fails is held and told, and one for a deleted session is dropped", async () => {
  const asked: string[] = []
  const failing = (error: Error) =>
    session(
      {},
      {
        async session(id) {
          asked.push(id)
          throw error
        },
      },
    )
  const [down, deleted] = [failing(new Error("An outage")), failing(meaning("NO_SUCH_SESSION", new Error("Gone")))]
  for (const { app, sessionID } of [deleted, down]) park(app, soon(sessionID))
  await until(() => asked.length === 2 && down.shown.length > 0)
  expect(down.shown).toEqual([expect.stringContaining("could not be continued: An outage")])
  expect(waitingWork(down.sessionID)).toMatchObject([{ state: "held" }])
  expect([deleted.shown, isParked(deleted.sessionID)]).toEqual([[], false])
})

test("taking the prompt back prevents the wake", async () => {
  const s = session()
  await s.say("go")
  await s.fail(limited(3600))
  expect(isParked(s.sessionID)).toBe(true)
  await s.at("undone", {})
  expect([isParked(s.sessionID), s.shown]).toEqual([false, ["Parked work no longer continues by itself."]])
})

test("cancelling a run drops its wait alone, and /stop drops every wait in the folder", async () => {
  const { app, sessionID } = session({}, { abort: async () => {} })
  for (const runID of ["run_1", "run_2", undefined]) park(app, { ...soon(sessionID), runID, until: Date.now() + HOUR })
  expect(await cancel({ id: "run_1", sessionID, endedAt: 1 } as StoredRun)).toBe("run_1 will not wake by itself.")
  expect(await stopCommand.run("", "another", app)).toEqual({ show: expect.stringContaining("a parked turn, run_2.") })
  expect(isParked(sessionID)).toBe(false)
})

test("reopening re-arms a run, and wakes it once", async () => {
  const s = session()
  const woken: string[] = []
  const due = Date.now() + HOUR
  leftBehind(s.sessionID, { runID: "run_1", until: due })
  setSystemTime(due - 10)
  for (const _ of ["one instance", "another"]) rearm(s.app, (_app, runID) => woken.push(runID))
  setSystemTime(due)
  await until(() => woken.length > 0)
  expect(woken).toEqual(["run_1"])
  expect(parkedWork.list()[0]?.value).toMatchObject({ state: "woken", wakes: 1, restarts: 1 })
})

test.each([
  ["is overdue", { until: Date.now() - 1000 }, "became due while OpenCode was closed"],
  ["has seen two restarts", { until: Date.now() + HOUR, restarts: 2 }, "outlasted 2 restarts"],
])("work that %s asks first", (_, changes, text) => {
  const s = session()
  leftBehind(s.sessionID, changes)
  rearm(s.app, () => {})
  expect([s.shown, waitingWork(s.sessionID)[0]?.state]).toEqual([[expect.stringContaining(text)], "held"])
})

test("work whose process lives in another container is not taken for left behind", () => {
  const s = session()
  showPresence("elsewhere")
  leftBehind(s.sessionID, { owner: "elsewhere", until: Date.now() + HOUR, restarts: 2 })
  rearm(s.app, () => {})
  expect([s.shown, waitingWork(s.sessionID)[0]?.state]).toEqual([[], "armed"])
})

test("a wake that fails loses nothing", async () => {
  const s = session({}, { send: () => Promise.reject(new Error("no such session")) })
  park(s.app, soon(s.sessionID))
  await until(() => s.shown.some((text) => text.includes("no such session")))
  expect(waitingWork(s.sessionID)).toMatchObject([{ state: "held" }])
})

test("of several open processes, one wakes the work", async () => {
  const source = (file: string) => JSON.stringify(join(import.meta.dir, "../../../src/routing", file))
  const code = `
    const { rearm } = await import(${source("waking.ts")})
    const { isParked } = await import(${source("parking.ts")})
    const host = { session: async () => ({}), send: async () => console.log("woke") }
    rearm({ host, project: { directory: "/project" } })
    while (isParked("s")) await Bun.sleep(20)`
  leftBehind("s", { pid: process.pid, until: Date.now() - 2000 })
  const open = () => Bun.spawn([process.execPath, "-e", code], { env: process.env }).stdout.text()
  expect((await Promise.all([open(), open(), open()])).join("")).toBe("woke\n")
}, 60_000)
