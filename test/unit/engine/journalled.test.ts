// Slow: it makes many workspaces, some in other processes.
import { expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { memoryApp } from "../../../harness/memory-host.ts"
import { until } from "../../../harness/until.ts"
import { packagePath } from "../../../src/base/paths.ts"
import { abandon, liveRuns } from "../../../src/engine/live.ts"
import { journal } from "../../../src/journal/database.ts"
import { scratchFolder, writeFiles } from "../../scratch.ts"
import { append } from "../journal/append.ts"
import { FAILED_TURN, project } from "./careless.ts"
import { drive } from "./drive.ts"

const never = () => new Promise<string>(() => {})
const items = (count: number) => Array.from({ length: count }, (_, index) => `i${index}`)

function team(child: Parameters<typeof memoryApp>[2], settings = {}) {
  const prompts: string[] = []
  const host = memoryApp(scratchFolder(), settings, (turn) => {
    prompts.push(turn.text)
    return child(turn)
  })
  return { ...host, ...drive(host), prompts }
}

/** Runs one isolated task in a process of its own, whose child appends a line. `script` may end that process. */
async function inAnotherProcess(folder: string, script: string, task = {}, land = "commits"): Promise<void> {
  const source = (path: string) => JSON.stringify(packagePath(path))
  const whole = `
    import { appendFileSync } from "node:fs"
    import { memoryApp } from ${source("harness/memory-host.ts")}
    import { journal } from ${source("src/journal/database.ts")}
    import { drive } from ${source("test/unit/engine/drive.ts")}
    const fillDisk = () => journal().db.run("PRAGMA query_only = ON")
    const die = () => process.kill(process.pid, "SIGKILL")
    const on = {}
    ${script}
    const host = memoryApp(".", {}, async ({ session }) => {
      appendFileSync(session.directory + "/log.txt", "line\\n")
      on.turn?.()
      return "Done."
    })
    const running = drive(host).spawn([{ id: "x", isolate: true, ...${JSON.stringify(task)} }], { background: true, land: "${land}" })
    await running.then(on.start)
    await drive(host).runs({ action: "wait" })
    die()`
  await Bun.spawn([process.execPath, "-e", whole], { cwd: folder, env: process.env }).exited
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
  await inAnotherProcess(folder, script, {}, land)
  expect([read("log.txt"), latest().status]).toEqual(["line\n", "interrupted"])
  await runs({ action })
  expect([read("log.txt"), prompts, latest().status]).toEqual(["line\n", [], "succeeded"])
  expect(git("for-each-ref", "--format=%(refname)")).toBe("refs/heads/main")
})

test("a run that ends on a full disk has its landing's markers removed once there is room", async () => {
  const file = journal().db
  const { isolate, git } = project({}, ({ write }) => {
    file.run("PRAGMA query_only = ON")
    return write({ "a.txt": "1" })
  })
  await isolate({ id: "x" })
  const whileFull = git("for-each-ref")
  file.run("PRAGMA query_only = OFF")
  expect(whileFull).toContain("refs/ultra-landing")
  await until(() => git("for-each-ref", "--format=%(refname)") === "refs/heads/main", 20_000)
})

test.each([true, false])("a new child is told of a try that the journal lacks (isolate: %p)", async (isolate) => {
  const { folder, runs, prompts } = project({ "log.txt": "" }, () => {})
  await inAnotherProcess(folder, "on.start = fillDisk; on.turn = die", { isolate })
  await runs({ action: "resume" })
  expect(prompts).toEqual([expect.stringContaining("An earlier try at this task may have been interrupted")])
})

test("the user's branch does not move for a run that another process has taken over", async () => {
  const { isolate, git, latest } = project({}, ({ write }) => write({ "a.txt": "1" }))
  const gate = join(scratchFolder(), "gate")
  const check = `git symbolic-ref -q HEAD || { touch '${gate}.waiting'; until test -e '${gate}'; do sleep 0.02; done; }`
  const running = isolate({ id: "x", check })
  await until(() => existsSync(`${gate}.waiting`))
  journal().db.run("UPDATE runs SET owner = 'another' WHERE id = ?", [latest().id])
  await Bun.write(gate, "")
  await running
  expect([git("ls-files"), latest().tasks.get("x").advancing]).toEqual(["", undefined])
})

test("a crash as the branch is made leaves none once the run is dropped", async () => {
  const { folder, runs, git } = project({ "log.txt": "" }, never)
  const script = `const spawn = Bun.spawn
    Bun.spawn = (command, options) => command.includes("update-ref") ? (Bun.spawnSync(command, options), die()) : spawn(command, options)`
  await inAnotherProcess(folder, script)
  expect(git("branch")).toContain("ultra/")
  await runs({ action: "cancel" })
  expect(git("branch")).toBe("* main")
})

test.if(Boolean(Bun.which("setsid")))(
  "a check's daemon ends with it, and after a crash with the clean-up",
  async () => {
    const { folder, spawn, runs } = project({ "log.txt": "" }, () => {}, { verify: { evidence: false } })
    const file = join(scratchFolder(), "pid")
    const daemon = `rm -f '${file}'; setsid sh -c 'echo $$ > "$0"; exec sleep 600' '${file}' >/dev/null 2>&1 & until test -s '${file}'; do sleep 0.02; done`
    const isAlive = () =>
      /^[^Z]/.test(Bun.spawnSync(["ps", "-o", "stat=", "-p", readFileSync(file, "utf8").trim()]).stdout.toString())
    expect(await spawn([{ id: "a", check: daemon }])).toMatch(/a: done, not verified: .* passed, but/)
    expect(isAlive()).toBe(false)

    const script = `setInterval(() => require("node:fs").existsSync(${JSON.stringify(`${file}.up`)}) && die(), 20)`
    await inAnotherProcess(folder, script, {
      check: `test -s log.txt || exit 1; ${daemon}; touch '${file}.up'; sleep 600`,
    })
    expect(isAlive()).toBe(true)
    await runs({ action: "cancel" })
    expect(isAlive()).toBe(false)
  },
)

test("a lock that the user's git holds is waited for, and the checkout is unchanged meanwhile", async () => {
  const { isolate, folder, git, latest, sh } = project({ "a.txt": "one" }, ({ write }) => write({ "a.txt": "two" }))
  writeFiles(folder, { ".git/refs/heads/main.lock": "" })
  const running = isolate({ id: "x" })
  await until(() => latest()?.tasks.get("x").advancing)
  expect(git("status", "--short")).toBe("")
  await sh("rm .git/refs/heads/main.lock")
  expect(await running).toContain("Landed as")
})

test("a resume does not move a kept branch that the user has checked out", async () => {
  const { isolate, runs, git, outcome } = project({}, async ({ turn, write }) => {
    await write({ [`${turn}.txt`]: "1" })
    return turn === 0 && FAILED_TURN
  })
  await isolate({ id: "x" })
  git("switch", "--quiet", outcome("x").changes.keptBranch)
  const head = git("rev-parse", "HEAD")
  await runs({ action: "resume" })
  expect([git("rev-parse", "HEAD"), git("status", "--short"), git("ls-tree", "--name-only", "main")]).toEqual([
    head,
    "",
    "0.txt\n1.txt",
  ])
})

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
  const { spawn, runs, prompts, sent, latest } = team(async () => (restarted ? "ok" : never()), {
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
  await until(() => sent.includes("Use tabs"))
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
  ).toEqual([false, true, true, true])
})

test("a request from another process is acted on", async () => {
  const { spawn, prompts, sent, latest, runs } = team(never)
  await spawn([{ id: "a" }], { background: true })
  await until(() => prompts.length === 1)
  append(latest().id, { type: "steered", task: "a", id: "1", message: "Use tabs" })
  await until(() => sent.length > 0)
  append(latest().id, { type: "cancel-requested" })
  expect(await runs({ action: "wait" })).toContain("a: cancelled")
  expect(sent).toEqual(["Use tabs"])
})

test("a task that waits for its needs is cancelled at once", async () => {
  const { spawn, runs, outcome } = team(never)
  await spawn([{ id: "a" }, { id: "b", needs: ["a"] }], { background: true })
  await runs({ action: "cancel", task: "b" })
  expect([outcome("a"), outcome("b").status]).toEqual([undefined, "cancelled"])
  await runs({ action: "cancel" })
})

test("of two parallel calls that continue one session, one is refused", async () => {
  const { spawn, latest, prompts } = team(() => Bun.sleep(20).then(() => "ok"))
  await spawn([{ id: "first" }])
  const session = latest().tasks.get("first").sessionID
  const answers = await Promise.all(["a", "b"].map((id) => spawn([{ id, session }]).catch(String)))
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
