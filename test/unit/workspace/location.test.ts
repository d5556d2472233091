import { expect, test } from "bun:test"
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { dataFolder, workspacesFolder, workspacesUnder } from "../../../src/base/paths.ts"
import { idleLeftovers } from "../../../src/cli/leftovers.ts"
import { sandboxProblem } from "../../../src/workspace/sandbox/launcher.ts"
import { scratchFolder, scratchRepository, writeFiles } from "../../scratch.ts"
import { project } from "../engine/careless.ts"
import { temporaryVariables } from "./environment-place.ts"

const setVariables = temporaryVariables()
const hasSandbox = process.platform === "linux" && (await sandboxProblem()) === undefined

function newHome(home = scratchFolder()): string {
  mkdirSync(join(home, ".local", "share"), { recursive: true })
  setVariables({ HOME: home, XDG_DATA_HOME: join(home, ".local", "share") })
  return home
}

test("workspaces leave the data folder only where its real path has a hidden folder, and the home folder's has none", () => {
  const home = newHome()
  expect(workspacesFolder()).toBe(workspacesUnder(home))
  symlinkSync(scratchFolder(), dataFolder())
  expect(workspacesFolder()).toBe(dataFolder("workspaces"))
  setVariables({ XDG_DATA_HOME: join(home, "data") })
  expect(workspacesFolder()).toBe(join(home, "data", "opencode-ultra", "workspaces"))
  newHome(join(home, ".hidden"))
  expect(workspacesFolder()).toBe(dataFolder("workspaces"))
})

test("each system has its own place for them", () => {
  expect((["linux", "darwin", "win32"] as const).map((platform) => workspacesUnder("/me", platform))).toEqual([
    "/me/opencode-ultra-workspaces",
    "/me/Library/opencode-ultra/workspaces",
    "/me/AppData/Local/opencode-ultra/workspaces",
  ])
})

test.skipIf(!hasSandbox)("a child can write neither beside its pool nor in the data folder", async () => {
  const home = newHome()
  const user = project({ "a.txt": "a" }, ({ sh }) => sh("sh stray.sh; touch b.txt"))
  const strays = [join(workspacesUnder(home), "opencode.jsonc"), dataFolder("new"), join(home, "node_modules")]
  writeFiles(user.folder, { "stray.sh": strays.map((path) => `touch '${path}'`).join("\n") })
  expect(await user.isolate({ id: "x" })).toContain("Files changed: b.txt\n")
  expect(strays.filter(existsSync)).toEqual([])
})

test("a home folder under git does not show them as new files", async () => {
  const { folder, git } = scratchRepository({ ".gitignore": ".*\n" })
  newHome(folder)
  await project({ "a.txt": "a" }, ({ sh }) => sh("touch b.txt")).isolate({ id: "x" })
  expect(git("status", "--short")).toBe("")
})

test("those left in the data folder can still be cleaned", async () => {
  newHome()
  const old = dataFolder("workspaces", "tz3ars", "project-1")
  writeFiles(old, { "a.txt": "a", "../project-1.state/used": "/project" })
  const [found] = await idleLeftovers()
  await found.free()
  expect([found.description.split(" (")[0], readdirSync(old)]).toEqual([old, []])
})

const hasOtherDisk = existsSync("/dev/shm") && statSync("/dev/shm").dev !== statSync(tmpdir()).dev

test.skipIf(!hasOtherDisk)("a broken workspace is kept whole though the store is on another disk", async () => {
  using cleanup = new DisposableStack()
  newHome()
  const disk = cleanup.adopt(mkdtempSync("/dev/shm/.ultra-"), (folder) => rmSync(folder, { recursive: true }))
  symlinkSync(disk, dataFolder())
  const user = project({ "a.txt": "a" }, ({ sh }) => sh("echo work > c.txt; echo junk > .git/HEAD"))
  expect(await user.isolate({ id: "x" })).toContain("whole-workspace")
  const [kept] = new Bun.Glob("store/**/whole-workspace-*/c.txt").scanSync({ cwd: disk, absolute: true })
  expect(readFileSync(kept, "utf8")).toBe("work\n")
})
