import { Database } from "bun:sqlite"
import { beforeEach, expect, test } from "bun:test"
import { readFileSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { memoryApp } from "../../../harness/memory-host.ts"
import { until } from "../../../harness/until.ts"
import { dataFolder, packagePath } from "../../../src/base/paths.ts"
import { journal } from "../../../src/journal/database.ts"
import { claimRun, releaseRun } from "../../../src/journal/ownership.ts"
import { records } from "../../../src/journal/records.ts"
import { appendEvent, createRun, listRuns, readRun, runsWith } from "../../../src/journal/runs.ts"
import { scratchFolder, scratchRepository, writeFiles } from "../../scratch.ts"
import { drive } from "../engine/drive.ts"
import { append } from "./append.ts"

const plan = {
  kind: "spawn",
  title: "t",
  sessionID: "s",
  directory: ".",
  depth: 1,
  tasks: [],
  budget: { usd: 1, tokens: 1 },
}
const spawnOne = () => drive(memoryApp(scratchFolder(), {}, async () => "the answer")).spawn([{ id: "a" }])

/** Overwrites one table's or index's page in a journal that is otherwise sound. */
function damage(name: string) {
  writeFiles(dataFolder(), { "journal.sqlite": "" })
  const db = new Database(dataFolder("journal.sqlite"))
  db.run(`${readFileSync(packagePath("test", "samples", "journal-v1.sql"))} PRAGMA journal_mode = WAL`)
  const { rootpage } = db.query("SELECT rootpage FROM sqlite_master WHERE name = ?").get(name)
  db.close()
  const bytes = readFileSync(dataFolder("journal.sqlite"))
  writeFileSync(dataFolder("journal.sqlite"), bytes.fill(7, (rootpage - 1) * 4096, rootpage * 4096))
}

beforeEach(() => {
  process.env.XDG_DATA_HOME = scratchFolder()
})

test("only the user can read the journal", () => {
  journal()
  expect(statSync(dataFolder("journal.sqlite")).mode & 0o077).toBe(0)
})

test.each([
  ["corrupt", "not a database", () => writeFiles(dataFolder(), { "journal.sqlite": "garbage ".repeat(999) })],
  ["partly overwritten", "malformed", () => damage("events")],
  ["deeply damaged", "malformed", () => damage("events_by_run")],
  [
    "newer",
    "a newer opencode-ultra wrote it",
    () => {
      writeFiles(dataFolder(), { "journal.sqlite": "" })
      using db = new Database(dataFolder("journal.sqlite"))
      db.run("PRAGMA user_version = 999")
    },
  ],
])("a %s journal is left as it is, and work goes on with a warning", async (_kind, cause, spoil) => {
  spoil()
  const before = readFileSync(dataFolder("journal.sqlite"))
  expect(await spawnOne()).toMatch(new RegExp(`${cause}[^]*the answer`))
  expect(readFileSync(dataFolder("journal.sqlite"))).toEqual(before)
})

test("work goes on when the data folder cannot be made", async () => {
  process.env.XDG_DATA_HOME = join(scratchFolder({ file: "" }), "file")
  expect(await spawnOne()).toMatch(/cannot be resumed[\s\S]*the answer/)
})

test("without a data folder, an isolated task names the cause and leaves no branch", async () => {
  process.env.XDG_DATA_HOME = join(scratchFolder({ file: "" }), "file")
  const { folder, git } = scratchRepository({})
  const { spawn } = drive(memoryApp(folder, {}, async () => "the answer"))
  await expect(spawn([{ id: "a" }])).rejects.toThrow(/Nothing was started.*not a directory/)
  expect(git("branch")).toBe("* main")
})

test("work goes on when the disk is full", async () => {
  const { db } = journal()
  db.run(`PRAGMA max_page_count = ${db.query("PRAGMA page_count").get().page_count}`)
  const { spawn } = drive(memoryApp(scratchFolder(), {}, async () => "the answer"))
  expect(await spawn([{ id: "a", prompt: "long ".repeat(9999) }])).toMatch(/full[\s\S]*the answer/)
})

test("records outlast damage to the file", () => {
  damage("sqlite_autoindex_records_1")
  expect(journal().problem).toBeUndefined()
  expect(records("count").update("a", (count = 0) => count + 1)).toBe(1)
  expect([records("count").get("a"), journal().problem]).toEqual([1, expect.stringContaining("malformed")])
})

test("on a full disk, runs and records hold in memory, and reach the file once there is room", async () => {
  const { db: file } = journal()
  const [notes, long] = [records("note"), "long ".repeat(9999)]
  const team = drive(memoryApp(scratchFolder(), {}, async () => "the answer"))
  notes.put("old", "short")
  file.run(`PRAGMA max_page_count = ${file.query("PRAGMA page_count").get().page_count}`)
  notes.put("new", long)
  notes.update("new", (text) => `${text}!`)
  await team.spawn([{ id: "a" }])
  expect([notes.list().map(({ key }) => key), journal().problem]).toEqual([
    ["new", "old"],
    expect.stringContaining("full"),
  ])
  expect(file.query("SELECT id FROM runs").all()).toEqual([])

  file.run("PRAGMA max_page_count = 9999")
  await until(() => !journal().problem)
  expect([journal().db, notes.get("new"), team.latest().status]).toEqual([file, `${long}!`, "succeeded"])
})

test("an event must fit its run, and only requests may come from a process that does not own it", () => {
  const run = createRun("repo", { ...plan, tasks: [{ id: "a" }] })
  const finished = { type: "finished", task: "a", outcome: { status: "done", report: "" } } as const
  expect(() => appendEvent(run, { ...finished, task: "b" })).toThrow('there is no task "b"')
  expect(() => appendEvent(run, { type: "woken", task: "a" })).toThrow("is not parked")
  expect(() => appendEvent(run, { type: "exploded" } as any)).toThrow("no such event")
  releaseRun(run.id)
  expect(() => appendEvent(run, finished)).toThrow("does not own")
  appendEvent(run, { type: "cancel-requested" })
  expect([run, readRun(run.id)].map(({ tasks }) => tasks.get("a"))).toMatchObject(
    Array(2).fill({ cancelled: "cancelled by the user" }),
  )
  claimRun(run.id)
  appendEvent(run, finished)
  expect(() => appendEvent(run, finished)).toThrow('the task "a" has ended')
})

test("a question that was open at a crash does not hold up the resumed task", async () => {
  const { id, budget } = createRun("repo", { ...plan, tasks: [{ id: "a" }] })
  append(id, { type: "held", task: "a", by: "asks for bash" })
  expect(readRun(id).tasks.get("a").heldBy).toBe("asks for bash")
  append(id, { type: "resumed", sessionID: "s", budget })
  expect(readRun(id).tasks.get("a").heldBy).toBeUndefined()
})

test("pruning keeps 200 runs a repository and 30 days, and spares an interrupted run", () => {
  const [interrupted, old] = [createRun("repo", plan), createRun("elsewhere", plan)]
  releaseRun(interrupted.id)
  journal().db.run("UPDATE runs SET heartbeat = ? WHERE id = ?", [Date.now() - 31 * 86_400_000, old.id])
  for (let count = 0; count < 205; count++) append(createRun("repo", plan).id, { type: "ended" })
  expect([...listRuns("repo")]).toHaveLength(201)
  expect([readRun(interrupted.id).status, readRun(old.id)]).toEqual(["interrupted", undefined])
})

test("of four processes that race for a run, one gets it, and none loses a write", async () => {
  const { id } = createRun("repo", plan)
  releaseRun(id)
  const source = (file: string) => JSON.stringify(Bun.resolveSync(`../../../src/journal/${file}.ts`, import.meta.dir))
  const script = `
    for (let n = 0; n < 50; n++) require(${source("records")}).records("race").update("count", (count = 0) => count + 1)
    console.log(require(${source("ownership")}).claimRun("${id}"))
    await Bun.stdin.text()`
  const racers = [1, 2, 3, 4].map(() =>
    Bun.spawn([process.execPath, "-e", script], { stdin: "pipe", env: process.env }),
  )
  const answers = await Promise.all(
    racers.map(async ({ stdout }) => new TextDecoder().decode((await stdout.getReader().read()).value).trim()),
  )
  expect(answers.sort()).toEqual(["false", "false", "false", "true"])
  expect(readRun(id).status).toBe("running")
  for (const racer of racers) racer.kill("SIGKILL")
  await Promise.all(racers.map((racer) => racer.exited))
  expect(readRun(id).status).toBe("interrupted")
  expect(journal().db.query("SELECT body FROM records").get().body).toBe("200")
})

test("a journal that is locked at start-up gets what happened meanwhile, once it is free", async () => {
  writeFiles(dataFolder(), { "journal.sqlite": "" })
  using file = new Database(dataFolder("journal.sqlite"))
  file.run(readFileSync(packagePath("test", "samples", "journal-v1.sql"), "utf8"))
  const stored = () => file.query("SELECT id FROM runs").values().flat()
  const earlier = stored()
  file.run("BEGIN EXCLUSIVE")
  const { id } = createRun("repo", plan)
  expect(journal().problem).toContain("locked")

  await Bun.sleep(1500)
  file.run("COMMIT")
  await journal().caughtUp
  expect([journal().problem, stored().sort()]).toEqual([undefined, [...earlier, id].sort()])
  expect([readRun(id).status, readRun(earlier[0]).id]).toEqual(["running", earlier[0]])
}, 60_000)

test.each([
  ["no process", 2 ** 22 + 1],
  ["this process", process.pid],
  ["another process", process.ppid],
])("an owner in a container, whose id is that of %s here, has its run just as long as it lives", async (_, pid) => {
  const runs = JSON.stringify(Bun.resolveSync("../../../src/journal/runs.ts", import.meta.dir))
  const script = `
    Object.defineProperty(process, "pid", { value: ${pid} })
    const { id } = require(${runs}).createRun("repo", ${JSON.stringify(plan)})
    Bun.gc(true)
    console.log(id)
    await Bun.stdin.text()`
  const owner = Bun.spawn([process.execPath, "-e", script], { stdin: "pipe", env: process.env })
  const id = new TextDecoder().decode((await owner.stdout.getReader().read()).value).trim()
  expect(journal().db.query("SELECT pid FROM runs").get().pid).toBe(pid)
  expect([readRun(id).status, claimRun(id)]).toEqual(["running", false])
  owner.kill("SIGKILL")
  await owner.exited
  expect([readRun(id).status, claimRun(id)]).toEqual(["interrupted", true])
})

test("a run is found by its kind, and by the chat that resumed it last", () => {
  const [moved, other] = [createRun("here", plan), createRun("here", { ...plan, kind: "evolve" })]
  createRun("elsewhere", plan)
  appendEvent(moved, { type: "ended" })
  appendEvent(moved, { type: "resumed", sessionID: "later", budget: plan.budget })
  const ids = (key, value) => runsWith("here", key, value).map(({ id }) => id)
  expect([ids("sessionID", "s"), ids("sessionID", "later"), ids("kind", "evolve")]).toEqual([
    [other.id],
    [moved.id],
    [other.id],
  ])
})
