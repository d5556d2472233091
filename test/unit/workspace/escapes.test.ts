import { expect, test } from "bun:test"
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs"
import { join } from "node:path"
import { until } from "../../../harness/index.ts"
import { watchCheckout } from "../../../src/workspace/escapes.ts"
import { scratchFolder, scratchRepository, writeFiles } from "../../scratch.ts"

function watched(files: Record<string, string> = { "a.txt": "a\n", "b.txt": "b\n" }) {
  const { folder, git } = scratchRepository(files)
  const own = scratchFolder()
  const watch = watchCheckout(folder, join(own, "store"))
  const options = {
    rescueTo: join(own, "rescued"),
    excused: (path: string) => path === join(folder, "excused.txt"),
    isOurBranch: (name: string) => name.startsWith("task/"),
  }
  async function during(action: () => unknown) {
    const before = await watch.look()
    await action()
    return watch.changedSince(before, options)
  }
  const write = (changes: Record<string, string>) => writeFiles(folder, changes)
  /** Makes the branch `task/work`, as a landing would find it. */
  function prepareWork(changes: Record<string, string>) {
    git("switch", "-c", "task/work")
    write(changes)
    git("add", "--all")
    git("commit", "--message=Work")
    git("switch", "main")
  }
  return { folder, git, own, watch, options, during, write, prepareWork }
}

const contents = (escapes: { what: string; earlier?: string }[]) =>
  Object.fromEntries(escapes.map(({ what, earlier }) => [what, earlier ? readFileSync(earlier, "utf8") : null]))

const filesUnder = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((file) => join(folder, file))
    .filter((path) => statSync(path).isFile())

test("changed, created and deleted files are named, and the user's versions rescued", async () => {
  const { folder, git, during, write } = watched({ clean: "1", "src/go ne": "2", dirty: "3", reverted: "4" })
  write({ dirty: "mine", reverted: "mine too", "notes/新.md": "idea", untouched: "5" })
  const escapes = await during(() => {
    write({ clean: "x", dirty: "x", new: "x", "excused.txt": "x", untouched: "5" })
    for (const path of ["src", "notes"]) rmSync(join(folder, path), { recursive: true })
    git("checkout", "reverted")
  })
  expect(contents(escapes)).toEqual({
    "clean was changed": "1",
    "src/go ne was deleted": "2",
    "dirty was changed": "mine",
    "reverted was changed": "mine too",
    "notes/新.md was deleted": "idea",
    "new was created": null,
  })
})

test("a later rescue leaves an earlier one, and the repository is only read", async () => {
  const { folder, git, during, write } = watched()
  git("config", "core.splitIndex", "true")
  const gitFolder = () => filesUnder(join(folder, ".git")).map((path) => `${path} ${statSync(path).mtimeMs}`)
  const untouched = gitFolder()
  const escapes = []
  for (const text of ["second", "third", "fourth"]) escapes.push(...(await during(() => write({ "a.txt": text }))))
  expect(escapes.map(({ earlier }) => readFileSync(earlier, "utf8"))).toEqual(["a\n", "second", "third"])
  expect(gitFolder()).toEqual(untouched)
})

test("branches and stash entries come with their earlier commits", async () => {
  const { git, during, write } = watched()
  git("commit", "--allow-empty", "--message=Second")
  for (const name of ["lost", "task/ours"]) git("branch", name)
  write({ "a.txt": "stashed" })
  git("stash")
  const [head, stash] = [git("rev-parse", "HEAD"), git("rev-parse", "stash")]
  const escapes = await during(() => {
    git("branch", "-D", "lost", "task/ours")
    git("reset", "--hard", "HEAD~")
    git("stash", "drop")
    git("switch", "-c", "other")
  })
  expect(escapes).toEqual([
    { what: "the branch lost was deleted", earlier: head },
    { what: "the branch main was moved", earlier: head },
    { what: "the checkout was switched from main to other", earlier: head },
    { what: "a stash entry was dropped", earlier: stash },
  ])
})

test("files that hold keys are named and never copied", async () => {
  const { git, own, during, write } = watched({ ".gitignore": ".env\n*.log\n", ".npmrc": "hunter2", "a.txt": "a" })
  write({ ".env": "KEY=hunter2", "a.txt": "mine" })
  git("config", "http.extraHeader", "hunter2")
  const escapes = await during(() => {
    write({ ".env": "", ".npmrc": "", "server.log": "noise" })
    git("config", "user.name", "Child")
  })
  expect(contents(escapes)).toEqual({
    ".env was changed": null,
    ".npmrc was changed": null,
    ".git/config was changed": null,
  })
  expect(filesUnder(own).map((path) => readFileSync(path, "utf8"))).toEqual(["mine"])
})

test("the user's staging and committing, and a landing on top, are no escapes", async () => {
  const { git, during, write } = watched()
  write({ "a.txt": "mine", "b.txt": "staged", "new.txt": "new" })
  const escapes = await during(() => {
    git("add", "--all")
    git("commit", "--message=Mine", "a.txt", "new.txt")
    write({ "a.txt": "mine, and landed" })
    git("commit", "--message=Landed", "a.txt")
  })
  expect(escapes).toEqual([])
})

test("committing over the user's edit is one", async () => {
  const { git, during, write } = watched()
  write({ "a.txt": "mine" })
  const escapes = await during(() => {
    write({ "a.txt": "theirs" })
    git("commit", "--all", "--message=Theirs")
  })
  expect(contents(escapes)).toEqual({ "a.txt was changed": "mine" })
})

test("a landing that is caught halfway is no escape, at either end of a command", async () => {
  const { folder, git, own, watch, options, prepareWork } = watched({ ".gitattributes": "z filter=slow", a: "1" })
  prepareWork({ a: "landed", z: "landed" })
  git("config", "filter.slow.smudge", `touch '${own}/halfway'; sleep 1; cat`)
  const before = await watch.look()
  const landing = Bun.spawn(["git", "merge", "--quiet", "--ff-only", "task/work"], { cwd: folder })
  await until(() => existsSync(join(own, "halfway")))
  const [halfway, escapes] = await Promise.all([watch.look(), watch.changedSince(before, options)])
  expect([await landing.exited, escapes, await watch.changedSince(halfway, options)]).toEqual([0, [], []])
})

test("commands share a look, and each learns of a change", async () => {
  const { watch, options, write } = watched()
  const sights = await Promise.all(Array.from({ length: 8 }, watch.look))
  expect(new Set(sights).size).toBe(1)
  write({ "a.txt": "x" })
  const seen = await Promise.all(sights.map((sight) => watch.changedSince(sight, options)))
  expect(seen.map(contents)).toEqual(Array(8).fill({ "a.txt was changed": "a\n" }))
})

test("a large file is named without a copy, and a long list is cut but rescued whole", async () => {
  const many = Object.fromEntries(Array.from({ length: 60 }, (_, index) => [`many/${index}`, "1"]))
  const { folder, options, during, write } = watched(many)
  write({ large: "x".repeat(5_000_001) })
  const escapes = await during(() => {
    write({ large: "" })
    rmSync(join(folder, "many"), { recursive: true })
  })
  expect([escapes[0], escapes[50]]).toEqual([
    { what: "large was changed" },
    { what: "other files were changed too (11)", earlier: options.rescueTo },
  ])
  expect(filesUnder(options.rescueTo)).toHaveLength(60)
})
