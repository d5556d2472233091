// What a task waits for, and what it leaves on the disk.
import { expect, test } from "bun:test"
import { existsSync, lstatSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { until } from "../../../harness/until.ts"
import { taskLimits } from "../../../src/hooks/task-limits.ts"
import { poolOf, slotsIn, trashOf } from "../../../src/workspace/pool.ts"
import { scratchFolder, writeFiles } from "../../scratch.ts"
import { temporaryVariables } from "../workspace/environment-place.ts"
import { FAILED_TURN, meeting, project } from "./careless.ts"

const FILES = { "a.txt": "one\n", ".gitignore": "node_modules\ndist\n" }
const MANY = Object.fromEntries(Array.from({ length: 1100 }, (_, index) => [`node_modules/${index}.js`, "1"]))
const LAST = "node_modules/1099.js"

const setVariables = temporaryVariables()
const writers = (...ids: string[]) => ids.map((id) => ({ id, check: `test -e ${id}` }))

test("a child is asked while a build runs, and its command and a read of the output wait for that", async () => {
  const go = join(scratchFolder(), "go")
  const build = `until test -e '${go}'; do sleep 0.05; done; echo built > dist/index.js`
  const manifest = JSON.stringify({ name: "p", main: "dist/index.js", scripts: { build } })
  const seen: string[] = []
  const { folder, isolate, app } = project(
    { ...FILES, "package.json": manifest },
    async ({ sh, session, directory }) => {
      const read = async (name: string) => {
        const reads = [join(directory, name)]
        const use = { sessionID: session.id, callID: "", directory, tool: "read", input: {}, reads, writes: [] }
        await taskLimits.beforeTool(use, app)
        return readFileSync(reads[0], "utf8")
      }
      const waiting = [sh("cat dist/index.js"), read("dist/index.js")]
      seen.push(await read("a.txt"))
      await Bun.write(go, "")
      seen.push(...(await Promise.all(waiting)))
    },
  )
  writeFiles(folder, { "a.txt": "edited", "dist/index.js": "stale" })
  expect(await isolate({ id: "x" })).toContain("x: done")
  expect(seen).toEqual(["edited", "built", "built\n"])
})

test("a large copy shares no file with the user's, is no work of the child's, and is not made again", async () => {
  const seen: unknown[] = []
  const { folder, isolate, read, outcome } = project(FILES, async ({ sh, directory }) => {
    await sh("cp a.txt node_modules/0.js")
    const { nlink, ctimeMs } = lstatSync(join(directory, LAST))
    seen.push([readdirSync(join(directory, "node_modules")).length, nlink, ctimeMs])
  })
  writeFiles(folder, MANY)
  await isolate({ id: "x" })
  expect([outcome("x").changes.files, outcome("x").changes.notices]).toEqual([[], undefined])
  await isolate({ id: "y" })
  expect([read("node_modules/0.js"), seen[0]]).toEqual(["1", [1100, 1, expect.any(Number)]])
  expect(seen[1]).toEqual(seen[0])
})

test("a large part past the limit is named, though the child was asked before it was measured", async () => {
  const settings = { worktree: { maxCopyMb: 1 } }
  const { folder, isolate } = project(FILES, ({ sh }) => sh("ls -A > seen"), settings)
  writeFiles(folder, { ...MANY, "node_modules/big": "x".repeat(2 ** 21) })
  expect(await isolate({ id: "x" })).toMatch(/node_modules.*maxCopyMb/)
  expect(readFileSync(join(folder, "seen"), "utf8")).not.toContain("node_modules")
})

test("what the last task left among many packages is gone before the next child can search for it", async () => {
  let isThere: boolean
  const { folder, isolate } = project(FILES, ({ name, sh, directory }) => {
    if (name === "untidy") return sh("touch node_modules/left.js")
    isThere = existsSync(join(directory, "node_modules/left.js"))
  })
  writeFiles(folder, MANY)
  await isolate({ id: "untidy" })
  await isolate({ id: "later" })
  expect(isThere).toBe(false)
})

test("packages are there first when the host may load a plugin of the project's", async () => {
  let isThere: boolean
  const { folder, isolate } = project({ ...FILES, ".opencode/plugins/a.js": "" }, ({ directory }) => {
    isThere = Object.keys(MANY).every((path) => existsSync(join(directory, path)))
  })
  writeFiles(folder, MANY)
  await isolate({ id: "x" })
  expect(isThere).toBe(true)
})

test("a task gets what another has just installed in the checkout", async () => {
  const { spawn, outcome } = project(FILES, ({ name, sh }) =>
    sh(name === "install" ? "mkdir node_modules; touch node_modules/a" : `touch ${name}`),
  )
  const install = { id: "install", isolate: false, needs: ["first"] }
  await spawn([{ id: "first" }, install, { id: "use", needs: ["install"], check: "ls use node_modules/a" }])
  expect(outcome("use").status).toBe("verified")
})

test("four writers and the gate take five workspaces, and those past keepIdle are empty when the run ends", async () => {
  const meet = meeting(4)
  const settings = { verify: { gate: "true" }, worktree: { keepIdle: 2 } }
  const { isolate, app } = project(FILES, ({ name, write }) => write({ [name]: "1" }).then(meet), settings)
  expect(await isolate(...writers("w", "x", "y", "z"))).toContain("4 verified")
  const sizes = (await slotsIn(poolOf(app.project))).map(({ directory }) => readdirSync(directory).length)
  expect([sizes.length <= 5, sizes.filter(Boolean).length]).toEqual([true, 2])
  await until(() => !existsSync(trashOf(poolOf(app.project))))
})

test("a package that a failed child left above its workspace serves no later work", async () => {
  const { isolate } = project(FILES, async ({ name, directory, write }) => {
    if (name === "later") return write({ "uses.js": 'require("helper")' })
    writeFiles(directory, { "../node_modules/helper/index.js": "", "../../node_modules/helper/index.js": "" })
    return FAILED_TURN
  })
  await isolate({ id: "untidy" })
  expect(await isolate({ id: "later", check: "node uses.js", maxIterations: 1 })).toContain(
    "Cannot find module 'helper'",
  )
})

test("a task takes at most 60 git processes", async () => {
  const { folder, isolate } = project({ ...FILES, "package.json": '{"name":"p"}' }, ({ name, write }) =>
    write({ [name]: "1" }),
  )
  writeFiles(folder, { "node_modules/a/index.js": "" })
  const counted = async (...ids: string[]) => {
    const trace = join(scratchFolder(), "trace")
    setVariables({ GIT_TRACE: trace })
    expect(await isolate(...writers(...ids))).toContain(`${ids.length} verified`)
    return readFileSync(trace, "utf8").match(/built-in: git/g).length
  }
  const [one, four] = [await counted("a"), await counted("b", "c", "d", "e")]
  expect((four - one) / 3).toBeLessThanOrEqual(60)
})
