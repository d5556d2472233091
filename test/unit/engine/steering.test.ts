import { expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { type ChildTurn, memoryApp } from "../../../harness/memory-host.ts"
import { until } from "../../../harness/until.ts"
import { abandon, liveRuns } from "../../../src/engine/live.ts"
import { taskLimits } from "../../../src/hooks/task-limits.ts"
import { write } from "../../../src/journal/database.ts"
import { stoppedClock } from "../../clock.ts"
import { scratchFolder } from "../../scratch.ts"
import { project } from "./careless.ts"
import { drive } from "./drive.ts"

const never = () => new Promise<string>(() => {})
const TABS = { action: "steer", message: "Use tabs" }

/** The test plays each turn of a child by hand. */
function team(settings = {}) {
  const turns: (ChildTurn & { answer(text: string): void; useTool(): Promise<unknown> })[] = []
  const host = memoryApp(scratchFolder(), settings, (turn) => {
    const { promise, resolve: answer } = Promise.withResolvers<string>()
    const use = {
      sessionID: turn.session.id,
      callID: "",
      directory: "",
      tool: "read",
      input: {},
      reads: [],
      writes: [],
    }
    turns.push({ ...turn, answer, useTool: async () => taskLimits.beforeTool(use, host.app) })
    return promise
  })
  const tools = drive(host, "reader")
  const isHeard = (id: string) => Boolean(tools.latest().tasks.get(id).steering[0].heard)
  return { ...host, ...tools, isHeard, turn: (index: number) => until(() => turns[index]) }
}

test("a message is sent in a tool call, and is delivered with the request after that", async () => {
  const { spawn, runs, turn, sent, isHeard } = team()
  await spawn([{ id: "all", each: ["x"] }], { background: true })
  const child = await turn(0)
  await runs({ ...TABS, task: "all" })
  await child.step()
  expect([sent, isHeard("all[1]")]).toEqual([[], false])
  await Promise.all([child.useTool(), child.useTool()])
  expect([sent, isHeard("all[1]"), isHeard("all")]).toEqual([["Use tabs"], false, false])
  await child.step()
  expect([isHeard("all[1]"), isHeard("all")]).toEqual([true, true])
  child.answer("Done.")
  expect(await runs({ action: "wait" })).not.toContain("never got")
})

test("a message that the host refuses, or that comes during the last answer, gets a turn, and the report stays", async () => {
  const { spawn, runs, turn, app, isHeard, outcome } = team()
  app.host.send = () => Promise.reject(new Error("busy"))
  await spawn([{ id: "a" }], { background: true })
  const child = await turn(0)
  await runs(TABS)
  await child.useTool()
  await child.step()
  child.answer("The whole report.")
  const second = await turn(1)
  expect([second.text, isHeard("a")]).toEqual(["Use tabs", false])
  second.answer("Tabs it is.")
  await runs({ action: "wait" })
  expect([outcome("a").report, isHeard("a")]).toEqual(["The whole report.\n\nTabs it is.", true])
})

test.each(["hangs", "is cancelled"])("a child that %s has not got its message, and the result says so", async (how) => {
  using clock = stoppedClock()
  const { spawn, runs, turn, isHeard } = team({ safety: { agentTimeoutMs: 100 } })
  await spawn([{ id: "a" }], { background: true })
  await runs(TABS)
  await turn(0)
  if (how === "hangs") clock.advance(100)
  else await runs({ action: "cancel", task: "a" })
  expect(await runs({ action: "wait" })).toContain("it never got the message: Use tabs")
  expect(isHeard("a")).toBe(false)
})

test("a steer and a cancel from another process are not lost to a resume that is starting", async () => {
  const prompts: string[] = []
  const requests = [
    { type: "steered", task: "a", id: "1", message: "Use tabs" },
    { type: "cancel-requested", task: "b" },
  ]
  const { spawn, runs, call } = project({ "a.txt": "" }, ({ text, turn }) => {
    prompts.push(text)
    return turn === 0 ? never() : undefined
  })
  await spawn([{ id: "a" }, { id: "b" }], { background: true })
  await until(() => prompts.length === 2)
  const [live] = liveRuns(call.sessionID)
  abandon(live)
  await live.done
  // The other process writes straight after the claim. A test that polled for that moment could miss it.
  write(`CREATE TEMP TRIGGER asked AFTER UPDATE OF owner ON runs WHEN new.id = '${live.run.id}' AND new.owner NOT NULL BEGIN
    INSERT INTO events (run, at, type, body) SELECT new.id, new.heartbeat, value ->> 'type', value FROM json_each('${JSON.stringify(requests)}');
  END`)
  expect(await runs({ action: "resume" })).toMatch(/a: done[\s\S]*b: cancelled/)
  expect(prompts.slice(2)).toEqual([expect.stringContaining("Use tabs")])
})

test("work that has merged and not arrived can still be cancelled or steered", async () => {
  const last = Promise.withResolvers<void>()
  const { spawn, runs, latest, read, folder } = project({ "a.txt": "" }, async ({ name, text, write }) => {
    if (name === "last") await last.promise
    await write({ [name]: text === "Use tabs" ? "tabs" : "spaces" })
  })
  await spawn([{ id: "unwanted" }, { id: "steered" }, { id: "last" }], { background: true })
  await until(() => ["unwanted", "steered"].every((id) => latest().tasks.get(id).outcome))
  expect(await runs({ action: "cancel", task: "unwanted" })).toContain("is cancelled")
  await runs({ ...TABS, task: "steered" })
  last.resolve()
  expect(await runs({ action: "wait" })).toMatch(/unwanted: cancelled[\s\S]*steered: done[\s\S]*last: done/)
  expect([existsSync(join(folder, "unwanted")), read("steered"), read("last")]).toEqual([false, "tabs", "spaces"])
  await expect(runs({ ...TABS, run: latest().id, task: "steered" })).rejects.toThrow("Nothing was sent")
  await runs({ action: "apply", task: "unwanted" })
  expect(read("unwanted")).toBe("spaces")
})
