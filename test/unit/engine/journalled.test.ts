// Slow: it makes many workspaces, some in other processes.
import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { memoryApp } from "../../../harness/memory-host.ts"
import { until } from "../../../harness/until.ts"
import { abandon, liveRuns } from "../../../src/engine/live.ts"
import { journal } from "../../../src/journal/database.ts"
import { scratchFolder } from "../../scratch.ts"
import { append } from "../journal/append.ts"
import { inAnotherProcess } from "./another-process.ts"
import { project } from "./careless.ts"
import { drive } from "./drive.ts"
import { barrier } from "./user.ts"

const never = () => new Promise<string>(() => {})
const items = (count: number) => Array.from({ length: count }, (_, index) => `i${index}`)

function team(child: Parameters<typeof memoryApp>[2], settings = {}) {
  const prompts: string[] = []
  const host = memoryApp(scratchFolder(), settings, (turn) => {
    prompts.push(turn.text)
    return child(turn)
  })
  return { ...host, ...drive(host, "reader"), prompts }
}

/** Runs one isolated task in a process of its own, whose child appends a line. `script` may end that process. */
function appendElsewhere(folder: string, script: string, task = {}, land = "commits"): Promise<string> {
  const whole = `
    const fillDisk = () => journal().db.run("PRAGMA query_only = ON")
    const on = {}
    ${script}
    const { spawn, runs } = team((directory) => {
      fs.appendFileSync(directory + "/log.txt", "line\\n")
      on.turn?.()
    })
    await spawn([{ id: "x", isolate: true, ...${JSON.stringify(task)} }], { background: true, land: "${land}" }).then(on.start)
    await runs({ action: "wait" })
    die()`
  return inAnotherProcess(folder, whole)
}

test.each([
  ["as the run starts", "on.start = fillDisk", "resume", "commits"],
  ["while the child works", "on.turn = fillDisk", "resume", "commits"],
  ["and the run is then dropped", "on.turn = fillDisk", "cancel", "commits"],
  ["as a run for changes starts", "on.start = fillDisk", "resume", "changes"],
  ["while the child works on changes", "on.turn = fillDisk", "resume", "changes"],
])("work lands once when the disk fills %s", async (_when, script, action, land) => {
  const { folder, runs, read, git, prompts, latest } = project({ "log.txt": "" }, ({ sh }) =>
    sh("echo line >> log.txt"),
  )
  await appendElsewhere(folder, script, {}, land)
  expect([read("log.txt"), latest().status]).toEqual(["line\n", "interrupted"])
  await runs({ action })
  expect([read("log.txt"), prompts, latest().status]).toEqual(["line\n", [], "succeeded"])
  await runs({ action: "undo", run: latest().id })
  expect([read("log.txt"), git("rev-list", "--count", "--all")]).toEqual(["", "1"])
})

test.each([true, false])("a new child is told of a try that the journal lacks (isolate: %p)", async (isolate) => {
  const { folder, runs, prompts } = project({ "log.txt": "" }, () => {})
  await appendElsewhere(folder, "on.start = fillDisk; on.turn = die", { isolate })
  await runs({ action: "resume" })
  expect(prompts).toEqual([expect.stringContaining("An earlier try at this task may have been interrupted")])
})

test("nothing is handed over for a run that another process has taken over", async () => {
  const { spawn, git, latest } = project({}, ({ write }) => write({ "a.txt": "1" }))
  const check = barrier()
  const running = spawn([{ id: "x" }], { check: `test ! -e a.txt || ${check.command}` })
  await check.reached()
  journal().db.run("UPDATE runs SET owner = 'another' WHERE id = ?", [latest().id])
  check.open()
  await running
  expect(git("status", "--short")).toBe("")
})

test.if(Boolean(Bun.which("setsid")))(
  "a check's daemon ends with it, and after a crash with the clean-up",
  async () => {
    const { folder, spawn, runs } = project({ "log.txt": "" }, () => {}, { verify: { evidence: false } })
    const file = join(scratchFolder(), "pid")
    const daemon = `rm -f '${file}'; setsid sh -c 'echo $$ > "$0"; exec sleep 600' '${file}' >/dev/null 2>&1 & until test -s '${file}'; do sleep 0.02; done`
    const isAlive = () =>
      /^[^Z]/.test(Bun.spawnSync(["ps", "-o", "stat=", "-p", readFileSync(file, "utf8").trim()]).stdout.toString())
    expect(await spawn([{ id: "a", check: daemon }])).toContain("a: done")
    await until(() => !isAlive())

    const script = `setInterval(() => require("node:fs").existsSync(${JSON.stringify(`${file}.up`)}) && die(), 20)`
    await appendElsewhere(folder, script, {
      check: `test -s log.txt || exit 1; ${daemon}; touch '${file}.up'; sleep 600`,
    })
    expect(isAlive()).toBe(true)
    await runs({ action: "cancel" })
    await until(() => !isAlive())
  },
)

test("lists that would make too many tasks are refused up front", async () => {
  const { spawn, prompts } = team(async () => "ok")
  await expect(spawn([..."abcde"].map((id) => ({ id, each: items(1000) })))).rejects.toThrow(
    "at most 5000 tasks, items and attempts included, not 5005",
  )
  expect(prompts).toEqual([])
})

test("items found on the way never take a run past the limit, and it resumes", async () => {
  let fails = true
  const { spawn, runs, latest } = team(async ({ text }) => {
    if (text.startsWith("list")) return JSON.stringify(items(1000))
    return text === "flaky" && fails ? "" : "ok"
  })
  const groups = [..."abcde"].map((id) => ({ id, each: "list" }))
  await spawn([{ id: "list", schema: { type: "array" } }, { id: "flaky" }, ...groups])
  fails = false
  expect(await runs({ action: "resume" })).toContain("the run would have more than 5000 tasks")
  expect([latest().status, latest().tasks.size, latest().tasks.get("flaky").outcome.status]).toEqual([
    "unfinished",
    4007,
    "done",
  ])
})

test("steering an each reaches every item, working or queued, and after a restart", async () => {
  let restarted = false
  const { spawn, runs, prompts, latest } = team(async () => (restarted ? "ok" : never()), {
    background_task: { defaultConcurrency: 1 },
  })
  await spawn(
    [
      { id: "all", each: items(3) },
      { id: "later", each: items(1), needs: ["all"] },
    ],
    { background: true },
  )
  await until(() => prompts.length === 1)
  for (const task of ["all", "later"]) await runs({ action: "steer", task, message: "Use tabs" })
  const [live] = liveRuns(latest().sessionID)
  abandon(live)
  await live.done
  restarted = true
  await runs({ action: "resume" })
  expect(
    prompts
      .slice(1)
      .map((prompt) => prompt.includes("Use tabs"))
      .sort(),
  ).toEqual([true, true, true, true])
})

test("a request from another process is acted on", async () => {
  const { spawn, prompts, latest, runs, call } = team(never)
  await spawn([{ id: "a" }], { background: true })
  await until(() => prompts.length === 1)
  append(latest().id, { type: "steered", task: "a", id: "1", message: "Use tabs" })
  await until(() => liveRuns(call.sessionID)[0].run.tasks.get("a").steering.length > 0)
  append(latest().id, { type: "cancel-requested" })
  expect(await runs({ action: "wait" })).toContain("a: cancelled")
})

test("a task that waits for its needs is cancelled at once", async () => {
  const { spawn, runs, outcome } = team(never)
  await spawn([{ id: "a" }, { id: "b", needs: ["a"] }], { background: true })
  await runs({ action: "cancel", task: "b" })
  expect([outcome("a"), outcome("b").status]).toEqual([undefined, "cancelled"])
  await runs({ action: "cancel" })
})

test("of two parallel calls that continue one session, one is refused", async () => {
  const refused = Promise.withResolvers<string>()
  const { spawn, latest, prompts } = team(async () => (prompts.length === 2 ? refused.promise : "ok"))
  await spawn([{ id: "first" }])
  const session = latest().tasks.get("first").sessionID
  const calls = ["a", "b"].map((id) => spawn([{ id, session }]).catch(String))
  await Promise.race(calls)
  refused.resolve("ok")
  const answers = await Promise.all(calls)
  expect([answers.filter((answer) => answer.includes("in use by another task")).length, prompts.length]).toEqual([1, 2])
})

test("a host's error about a session is reported as what it is", async () => {
  const { spawn, runs, latest, app, call, prompts } = team(async () => "")
  await spawn([{ id: "a" }])
  const { sessionID } = latest().tasks.get("a")
  const { session } = app.host
  app.host.session = (id) => (id === call.sessionID ? session(id) : Promise.reject(new Error("database is busy")))
  await expect(spawn([{ id: "b", session: sessionID }])).rejects.toThrow("database is busy")
  expect([await runs({ action: "resume" }), prompts.length]).toEqual([expect.stringContaining("database is busy"), 1])
})
