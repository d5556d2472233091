import { expect, test } from "bun:test"
import { mkdirSync, rmSync } from "node:fs"
import { delimiter, join } from "node:path"
import { scratchFolder } from "../../scratch.ts"
import { temporaryVariables } from "../workspace/environment-place.ts"
import { project } from "./careless.ts"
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
])("a switch away that %s as the branch moved takes none of the work along", async (_, after) => {
  const { spawn, git, read } = oneWriter()
  git("branch", "side")
  around(MOVE, { after })
  expect(await spawn(X, COMMITS)).toContain("Landed as")
  expect([git("branch", "--show-current"), git("status", "--short"), read("a.txt")]).toEqual(["side", "", "one"])
  expect(git("show", "main:a.txt")).toBe("two")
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
