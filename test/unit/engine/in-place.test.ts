import { expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { memoryApp } from "../../../harness/memory-host.ts"
import { until } from "../../../harness/until.ts"
import { taskLimits } from "../../../src/hooks/task-limits.ts"
import { scratchFolder, writeFiles } from "../../scratch.ts"
import { inAnotherProcess } from "./another-process.ts"
import { FAILED_TURN, project } from "./careless.ts"
import { drive } from "./drive.ts"

const LINES = "1\n2\n3\n4\n5\n6\n7\n8\n9\n"
const here = (id: string, more = {}) => ({ id, isolate: false, ...more })
const undo = { action: "undo" }

test("writers take turns, also those of two runs", async () => {
  const order: string[] = []
  const { spawn } = project({ "a.txt": "" }, async ({ name, write }) => {
    order.push("begins")
    await write({ [`${name}.txt`]: "" })
    await Bun.sleep(20)
    order.push("ends")
  })
  await Promise.all([spawn([here("x"), here("y")]), spawn([here("z")])])
  expect(order).toEqual(Array(3).fill(["begins", "ends"]).flat())
})

test("a writer waits for that of another process, until that dies", async () => {
  const notes = scratchFolder()
  const made = project({ "a.txt": "" }, ({ write }) => write({ "b.txt": String(existsSync(join(notes, "over"))) }))
  const [began, over] = ["began", "over"].map((name) => JSON.stringify(join(notes, name)))
  const child = `async () => { fs.writeFileSync(${began}, ""); while (!fs.existsSync(${over})) await Bun.sleep(10); die() }`
  const other = inAnotherProcess(made.folder, `await team(${child}).spawn([{ id: "first", isolate: false }])`)
  await until(() => existsSync(join(notes, "began")))
  const report = made.spawn([here("x")])
  await until(() => made.latest().tasks.get("x")?.heldBy?.includes("another OpenCode is writing"))
  writeFiles(notes, { over: "" })
  expect(await report).toContain("wait for a task of another OpenCode")
  expect(made.read("b.txt")).toBe("true")
  expect(made.latest().waits).toContainEqual(expect.objectContaining({ task: "x", for: "checkout" }))
  await other
})

test.each([false, true])("a run that a writer starts does not wait for it (isolate: %p)", async (isolate) => {
  const settings = { agents: { worker: { permission: { spawn_agent: "allow" } } }, safety: { maxTotalSpawned: 1 } }
  const made = project(
    { "a.txt": "" },
    async ({ name, write, session, directory, step }) => {
      if (name === "outer") {
        const call = { ...made.call, sessionID: session.id, agent: "worker", directory }
        await drive({ app: made.app, call }).spawn([here("one"), here("two")])
        await step()
      }
      await write({ [`${name}.txt`]: name })
    },
    settings,
  )
  await made.spawn([{ id: "outer", isolate }, here("next")])
  const names = ["outer", "one", "two", "next"]
  expect(names.map((name) => made.read(`${name}.txt`))).toEqual(names)
  await made.runs({ ...undo, run: made.latest().id })
  expect(made.git("status", "--short")).toBe("")
})

test("undo leaves what the user saved while a command ran", async () => {
  const made = project({ "a.txt": LINES, "b.txt": "old" }, async ({ sh, write }) => {
    await write({ "a.txt": LINES.replace("9", "nine") })
    await sh("true")
    writeFiles(made.folder, { "a.txt": made.read("a.txt").replace("1", "mine"), "b.txt": "mine", "c.txt": "mine" })
  })
  expect(await made.spawn([here("x")])).toContain("undo leaves them: b.txt, c.txt")
  expect(await made.runs(undo)).toContain("Taken out in part")
  expect(["a.txt", "b.txt", "c.txt"].map(made.read)).toEqual([LINES.replace("1", "mine"), "mine", "mine"])
})

test("`protect` puts back nothing that the user saved while a command ran", async () => {
  const made = project({ "test/a.txt": "old" }, async ({ sh }) => {
    await sh("true")
    writeFiles(made.folder, { "test/a.txt": "mine", "test/b.txt": "mine" })
  })
  expect(await made.spawn([here("x", { protect: ["test/**"] })])).toContain("left as they are: test/a.txt, test/b.txt")
  expect(["test/a.txt", "test/b.txt"].map(made.read)).toEqual(["mine", "mine"])
})

test("undo takes both tries of a resumed task out, around the user's edit between them", async () => {
  const made = project({ "a.txt": LINES }, async ({ turn, write }) => {
    if (turn > 0) return write({ "a.txt": made.read("a.txt").replace("5", "five") })
    await write({ "a.txt": LINES.replace("9", "nine"), "other.txt": "new" })
    return FAILED_TURN
  })
  expect(await made.spawn([here("x")])).toContain("x: failed")
  writeFiles(made.folder, { "a.txt": made.read("a.txt").replace("1", "mine") })
  expect(await made.runs({ action: "resume" })).toContain("x: done")
  expect(await made.runs(undo)).toContain("Undone")
  expect([made.read("a.txt"), made.git("status", "--short")]).toEqual([LINES.replace("1", "mine"), " M a.txt"])
})

test("an ignored file that the shell deleted cannot come back, and undo says how far it goes", async () => {
  const made = project({ ".gitignore": "*.db\n" }, async ({ sh, write }) => {
    await write({ "a.txt": "new" })
    await sh("rm dev.db")
  })
  writeFiles(made.folder, { "dev.db": "rows" })
  await made.spawn([here("x")])
  expect(await made.runs(undo)).toContain("what its file tools wrote, and no more")
})

test("a file that an MCP server overwrites is named", async () => {
  const made = project({ "a.txt": "old" }, async ({ session }) => {
    await taskLimits.beforeTool({ sessionID: session.id, tool: "files_write", input: {}, writes: [] } as any, made.app)
    writeFiles(made.folder, { "a.txt": "theirs" })
  })
  expect(await made.spawn([here("x")])).toContain("undo leaves them: a.txt")
})

/** A child whose calls of the write tool begin and end when the test says. */
function withCalls(act: (tool: { begin(): Promise<unknown>; end(): Promise<unknown> }, folder: string) => unknown) {
  const made = project({ "a.txt": "old" }, async ({ session, directory }) => {
    const use = {
      sessionID: session.id,
      tool: "write",
      input: {},
      reads: [],
      writes: [join(directory, "b.txt")],
    } as any
    const begin = async () => expect(await taskLimits.beforeTool(use, made.app)).toBeUndefined()
    await act({ begin, end: async () => taskLimits.afterTool(use, made.app) }, directory)
  })
  return made
}

test("what the user writes while a refused call waits for permission is not the child's", async () => {
  const made = withCalls(async ({ begin }, folder) => {
    await begin()
    writeFiles(folder, { "b.txt": "mine" })
  })
  await made.spawn([here("x")])
  await expect(made.runs(undo)).rejects.toThrow("may be the user's own: b.txt")
  expect(made.read("b.txt")).toBe("mine")
})

test("two writes of one file in one step are both undone", async () => {
  const made = withCalls(async ({ begin, end }, folder) => {
    await Promise.all([begin(), begin()])
    for (const text of ["first", "second"]) {
      writeFiles(folder, { "b.txt": text })
      await end()
    }
  })
  await made.spawn([here("x")])
  await made.runs(undo)
  expect(existsSync(join(made.folder, "b.txt"))).toBe(false)
})

test("outside git a writer works in place, and is undone and applied again", async () => {
  const folder = scratchFolder({ "a.txt": "old" })
  const host = memoryApp(folder, {}, async ({ session }) => {
    const files = { "a.txt": "new", "sub/b.txt": "new" }
    const paths = Object.keys(files).map((name) => join(folder, name))
    const use = { sessionID: session.id, tool: "write", input: {}, reads: [], writes: paths } as any
    await taskLimits.beforeTool(use, host.app)
    writeFiles(folder, files)
    await taskLimits.afterTool(use, host.app)
    return "Done."
  })
  const { spawn, runs } = drive(host)
  const read = (name: string) => readFileSync(join(folder, name), "utf8")
  expect(await spawn([{ id: "x", check: "grep new a.txt" }])).toContain("Files changed: a.txt, sub/b.txt")
  await runs(undo)
  expect([read("a.txt"), existsSync(join(folder, "sub"))]).toEqual(["old", false])
  await runs({ action: "apply" })
  expect(["a.txt", "sub/b.txt"].map(read)).toEqual(["new", "new"])
})
