import { describe, expect, test } from "bun:test"
import { closeSync, mkdirSync, openSync, rmSync, writeSync } from "node:fs"
import { delimiter, join } from "node:path"
import { cleanUpAfter } from "../../../src/engine/recovery.ts"
import { scratchFolder, writeFiles } from "../../scratch.ts"
import { temporaryVariables } from "../workspace/environment-place.ts"
import { inAnotherProcess } from "./another-process.ts"
import { project } from "./careless.ts"
import { midMove } from "./mid-move.ts"
import { LINES, writeScripts } from "./user.ts"

const setVariables = temporaryVariables()
const X = [{ id: "x" }]
const COMMITS = { land: "commits" }

function oneWriter(meanwhile = () => {}) {
  return project({ "a.txt": "one" }, ({ write }) => write({ "a.txt": "two" }).then(meanwhile))
}

/** Has the user run a command in the checkout just before, or just after, our first git command with these arguments. */
function around(args: string, user: { before?: string; after?: string }) {
  const folder = scratchFolder()
  const act = (command = "") => `(unset GIT_OBJECT_DIRECTORY GIT_INDEX_FILE; ${command}) </dev/null >/dev/null 2>&1`
  const git = `'${Bun.which("git")}' "$@"`
  writeScripts(folder, {
    git: `case "$*" in *"${args}"*) mkdir "$0.seen" 2>/dev/null && {
      ${act(user.before ?? ":")}; ${git}; code=$?; ${act(user.after ?? ":")}; exit $code; }
    esac; exec ${git}`,
  })
  setVariables({ PATH: folder + delimiter + process.env.PATH })
}

const MOVE = "update-ref -m opencode-ultra"

test("a switch to the branch as it moves leaves the user with its new files", async () => {
  const { spawn, git, read } = oneWriter(() => void git("switch", "--create", "side"))
  // The last step of a switch that has read the branch's old commit.
  around(MOVE, { after: "git symbolic-ref HEAD refs/heads/main" })
  expect(await spawn(X, COMMITS)).toContain("Landed as")
  expect([git("branch", "--show-current"), git("status", "--short"), read("a.txt")]).toEqual(["main", "", "two"])
})

test("a switch away as the branch moves leaves the other branch as it was, and the work lands", async () => {
  const { spawn, git, read, sh } = oneWriter()
  const start = git("rev-parse", "HEAD")
  await sh("echo mine > staged.txt; git add staged.txt")
  around(MOVE, { before: "git switch --create side" })
  expect(await spawn(X, COMMITS)).toContain("Landed as")
  expect([git("rev-parse", "side"), git("status", "--short"), read("a.txt")]).toEqual([start, "A  staged.txt", "one"])
  expect(git("show", "main:a.txt")).toBe("two")
})

test.each([
  ["waited for HEAD", "git symbolic-ref HEAD refs/heads/side"],
  ["came just after", "git switch -q side"],
  ["was followed by a commit", "git symbolic-ref HEAD refs/heads/side; echo mine > b; git add b; git commit -m Mine b"],
])("a switch away that %s as the branch moved takes none of the work along", async (_, after) => {
  const { spawn, git, read } = oneWriter()
  git("branch", "side")
  around(MOVE, { after })
  expect(await spawn(X, COMMITS)).toContain("Landed as")
  expect([git("branch", "--show-current"), git("status", "--short"), read("a.txt")]).toEqual(["side", "", "one"])
  expect(git("show", "main:a.txt")).toBe("two")
})

test("after a kill as the branch moved, work that the user has staged on another branch stays", async () => {
  const { git, sh, folder, latest } = oneWriter()
  around(MOVE, { after: "kill -KILL $PPID" })
  const child = `(directory) => fs.writeFileSync(directory + "/a.txt", "two")`
  await inAnotherProcess(folder, `await team(${child}).spawn([{ id: "x" }], { land: "commits" })`)
  await sh("git switch --create mine; git reset --soft HEAD~")
  await cleanUpAfter(latest())
  expect([git("status", "--short"), latest().tasks.get("x").landed.to]).toEqual(["M  a.txt", git("rev-parse", "main")])
})

test("a commit that the user makes as the branch moves stays, under the work", async () => {
  const { spawn, git } = oneWriter()
  around(MOVE, { before: "echo mine > mine; git add mine; git commit -m Mine" })
  await spawn(X, COMMITS)
  expect([git("log", "-1", "--format=%s", "HEAD~"), git("show", "HEAD:a.txt"), git("status", "--short")]).toEqual([
    "Mine",
    "two",
    "",
  ])
})

test.each([
  ["changes", "checkout-index"],
  ["commits", MOVE],
])("what the user saves as %s are handed over is merged with them", async (land, moment) => {
  const { spawn, read } = project({ a: LINES, b: LINES }, ({ sh }) => sh("echo theirs | tee -a a b"))
  around(moment, { before: "sed s/1/mine/ b > c; mv c b" })
  await spawn(X, { land })
  expect([read("a"), read("b")]).toEqual([`${LINES}theirs\n`, `${LINES.replace("1", "mine")}theirs\n`])
})

test.each(["refs/heads/main.lock", "index.lock"])("the user's %s is waited for", async (lock) => {
  const { spawn, git, read } = oneWriter()
  const hold = `touch .git/${lock}; (sleep 1; cp a.txt .git/meanwhile; rm .git/${lock}) &`
  around("checkout-index", { before: hold })
  expect(await spawn(X, COMMITS)).toContain("Landed as")
  expect([git("status", "--short"), read(".git/meanwhile")]).toEqual(["", "one"])
})

describe("a move that a kill cut short", () => {
  /** The index and two of three files have moved, the branch has not, and the user has typed in `a` since. */
  async function cutShort() {
    const made = project({ a: LINES, b: LINES, c: LINES }, () => {})
    const append = `for (const name of ["a", "b", "c"]) fs.appendFileSync(directory + "/" + name, "theirs\\n")`
    const dieAtLast = `midMove(() => fs.readFileSync("b", "utf8").includes("theirs"), die)`
    const child = `(directory) => { ${append}; ${dieAtLast} }`
    await inAnotherProcess(made.folder, `await team(${child}).spawn([{ id: "x" }], { land: "commits" })`)
    expect(made.git("status", "--short")).toStartWith("M  a\nM  b\nMM c")
    writeFiles(made.folder, { a: made.read("a").replace("1", "mine") })
    return { ...made, recover: () => cleanUpAfter(made.latest()) }
  }

  test("is taken back though the user saves meanwhile", async () => {
    const { recover, read, git, folder } = await cutShort()
    around("merge-file", { after: `cd '${folder}'; sed s/3/more/ a > new; mv new a` })
    await recover()
    expect([read("a"), git("status", "--short")]).toEqual([LINES.replace("1", "mine").replace("3", "more"), " M a"])
  })

  test("keeps a save into a file that was opened before it was taken back", async () => {
    const { recover, read, git, folder } = await cutShort()
    const editor = openSync(join(folder, "a"), "r+")
    midMove(
      () => !read("a").includes("theirs"),
      () => writeSync(editor, "MINE", 0),
    )
    await recover()
    closeSync(editor)
    expect([read("a"), git("status", "--short")]).toEqual([LINES.replace("1", "MINE"), " M a"])
  })

  test("is taken out of the index though its lock is taken at that very moment", async () => {
    const { recover, git } = await cutShort()
    around("read-tree -m -i", { before: "touch .git/index.lock", after: "rm .git/index.lock" })
    await recover()
    expect(git("status", "--short")).toBe(" M a")
  })
})

test("a folder that was cut short while it was kept whole is not taken for work that deletes every file", async () => {
  const list = () => join(made.latest().tasks.get("x").workspace.keptFolder, "kept.json")
  const made = project({ "a.txt": "one" }, async ({ sh }) => {
    // The list of what is kept cannot be written, as on a full disk.
    mkdirSync(list(), { recursive: true })
    await sh("echo work > b.txt; echo junk > .git/HEAD")
  })
  expect(await made.isolate({ id: "x" })).toMatch(/## x: failed \(error\): git \w+/)
  rmSync(list(), { recursive: true })
  expect(await made.runs({ action: "resume" })).toMatch(/whole-workspace-\d+/)
  expect(made.read("a.txt")).toBe("one")
})
