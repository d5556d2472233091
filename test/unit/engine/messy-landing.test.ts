// Slow: it makes many workspaces.
import { describe, expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { writeFiles } from "../../scratch.ts"
import { project } from "./careless.ts"
import { barrier } from "./user.ts"

const QUICK = { verify: { evidence: false } }
const X = [{ id: "x", isolate: true }]
const CHANGES = { land: "changes" }
const COMMITS = { land: "commits" }

describe("what git does not show of the user's", () => {
  test.each(["changes", "commits"])("survives when %s put a file in its folder's place", async (land) => {
    const made = project({ ".gitignore": "*.db\n", "data/a": "1" }, ({ sh }) => sh("rm -r data; echo 1 > data"))
    writeFiles(made.folder, { "data/mine.db": "mine" })
    expect(await made.spawn(X, { land })).toContain("are in the way")
    await expect(made.runs({ action: "apply" })).rejects.toThrow("data/mine.db")
    expect([made.read("data/mine.db"), made.git("status", "--short")]).toEqual(["mine", ""])
  })

  test.each(["changes", "commits"])("survives the undo of %s that made its folder", async (land) => {
    const made = project({ ".gitignore": "*.db\n", data: "1" }, ({ sh }) => sh("rm data; mkdir data; echo 1 > data/a"))
    expect(await made.spawn(X, { land })).toContain("Landed as")
    writeFiles(made.folder, { "data/mine.db": "mine" })
    await expect(made.runs({ action: "undo" })).rejects.toThrow("data/mine.db")
    await made.sh("rm data/mine.db")
    await made.runs({ action: "undo" })
    expect([made.read("data"), made.git("status", "--short")]).toEqual(["1", ""])
  })

  test.each(["--assume-unchanged", "--skip-worktree"])("survives in a file marked %s", async (mark) => {
    const made = project({ config: "old" }, ({ write }) => write({ config: "theirs" }))
    made.git("update-index", mark, "config")
    writeFiles(made.folder, { config: "mine" })
    expect(await made.spawn(X, CHANGES)).toContain("are in the way")
    expect(made.read("config")).toBe("mine")
  })

  test("survives in a nested repository where a file is to be", async () => {
    const made = project({ a: "1" }, async ({ write }) => {
      await made.sh("git clone -q . lib; echo mine > lib/mine")
      await write({ lib: "theirs" })
    })
    expect(await made.spawn(X)).toContain("are in the way")
    expect(made.read("lib/mine")).toBe("mine\n")
  })
})

describe("changes", () => {
  test("start from tracked files under node_modules, beside an empty repository and mixed line ends", async () => {
    const file = "node_modules/a/index.js"
    const made = project({ [file]: "old\n" }, ({ sh }) => sh(`echo theirs >> ${file}`))
    await made.sh("git init -q empty; git config core.autocrlf input; git config core.safecrlf true")
    writeFiles(made.folder, { [file]: "mine\n", "empty/a": "1", "dos.txt": "1\r\n" })
    expect(await made.spawn(X, CHANGES)).toContain("Landed as")
    expect([made.read(file), made.read("dos.txt")]).toEqual(["mine\ntheirs\n", "1\r\n"])
  })

  test("leave alone a Python environment that is not ignored", async () => {
    const made = project({ a: "1" }, ({ sh }) => sh("git ls-files > a; echo 1 > env/lib/installed.py"))
    const script = `#!${made.folder}/env/bin/python\n`
    writeFiles(made.folder, { "env/pyvenv.cfg": "home = /usr/bin\n", "env/bin/pip": script, "env/lib/a.py": "" })
    expect(await made.spawn(X, CHANGES)).toContain("Files changed: a\n")
    expect([made.read("a"), made.read("env/bin/pip")]).toEqual(["a\n", script])
  })

  test("outside a sparse cone are seen by the next task, and undone", async () => {
    const made = project({ "in/a": "1", "out/a": "1" }, ({ name, sh }) =>
      sh(name === "x" ? "mkdir -p out; echo 2 > out/a; echo 3 > out/b" : "git show HEAD:out/a HEAD:out/b > y"),
    )
    made.git("sparse-checkout", "set", "in")
    await made.spawn([...X, { id: "y", isolate: true, needs: ["x"] }], CHANGES)
    expect(made.read("y")).toBe("2\n3\n")
    await made.runs({ action: "undo" })
    expect(made.git("status", "--short")).toBe("")
  })

  test("with an ignored file that was added by force are named, seen by the next task, and undone", async () => {
    const child = ({ name, sh }) => sh(name === "x" ? "echo 1 > a.log; git add --force a.log" : "cp a.log y")
    const made = project({ ".gitignore": "*.log\n" }, child, QUICK)
    const report = await made.spawn([...X, { id: "y", isolate: true, needs: ["x"] }], CHANGES)
    expect(made.read("y")).toBe("1\n")
    expect(report).toContain("git ignores them: a.log")
    await made.runs({ action: "undo" })
    expect(existsSync(join(made.folder, "a.log"))).toBe(false)
  })

  test("can still be cancelled while the run's check runs", async () => {
    const check = barrier()
    const made = project({ a: "1\n" }, ({ sh }) => sh("echo 2 >> a"), QUICK)
    await made.spawn(X, { check: `! grep 2 a || ${check.command}`, background: true })
    await check.reached()
    await made.runs({ action: "cancel" })
    expect(await made.runs({ action: "wait" })).toContain("not handed over")
    expect(made.read("a")).toBe("1\n")
  })

  test("keep odd names, links and executable bits, and are undone", async () => {
    const names = `'-n' ':(top)x' '*' 'a "b"' "$(printf 'new\\nline')"`
    const command = `for name in ${names}; do echo 1 > "./$name"; done; chmod +x a; rm b; ln -s a b`
    const made = project({ a: "1", b: "2" }, ({ sh }) => sh(command))
    await made.spawn(X, CHANGES)
    expect(await made.sh(`test -x a && test -L b && cat -- ${names}`)).toBe("1\n1\n1\n1\n1")
    await made.runs({ action: "undo" })
    expect(made.git("status", "--short")).toBe("")
  })

  test("do not delete files that the child only made git ignore", async () => {
    const made = project({ a: "1", old: "1" }, ({ sh }) =>
      sh("printf 'logs/\\ndata.db\\ndist/\\nold\\n' > .gitignore; git rm -qr --cached logs data.db dist; rm old"),
    )
    const mine = { "logs/a.log": "mine", "data.db": "mine", "dist/a.js": "mine" }
    writeFiles(made.folder, mine)
    await made.spawn(X, CHANGES)
    expect(made.git("status", "--short")).toBe(" D old\n?? .gitignore")
    expect(Object.keys(mine).filter((path) => !existsSync(join(made.folder, path)))).toEqual([])
    await made.runs({ action: "undo" })
    expect(made.git("status", "--short")).toBe("?? data.db\n?? dist/\n?? logs/")
  })

  test("cannot move a submodule, so that work is kept", async () => {
    const made = project({ a: "1" }, ({ sh }) => sh("git -C lib checkout -q HEAD~; git add lib"))
    made.git("commit", "--allow-empty", "-m", "Second")
    await made.sh("git -c protocol.file.allow=always submodule add -q ./ lib")
    made.commit()
    const report = await made.spawn(X, CHANGES)
    expect(report).toMatch(/Neither a resume nor apply[\s\S]*submodule[\s\S]*work is kept/)
    expect(report).not.toContain('action: "resume"')
  })
})

test("a commit that a task caught up with, and that the user then dropped, does not come back", async () => {
  const made = project({ a: "old\n" }, async ({ turn, write }) => {
    await write({ a: turn === 1 ? "both\n" : "theirs\n" })
    if (turn === 0) await made.sh("echo mine > a; echo key > dropped; git add .; git commit -qm Mine")
    if (turn === 1) made.git("reset", "--hard", "HEAD~")
  })
  for (const report of [await made.spawn(X, COMMITS), await made.runs({ action: "resume" })])
    expect(report).toContain("x: failed (landing)")
  await made.runs({ action: "resume" })
  expect([made.git("ls-files"), made.read("a")]).toEqual(["a", "theirs\n"])
})

test("discard leaves a branch that was there before the run", async () => {
  const made = project({ a: "1" }, ({ write }) => write({ x: "1" }))
  made.git("switch", "-c", "feature")
  await made.spawn(X, { branch: "main" })
  await expect(made.runs({ action: "discard" })).rejects.toThrow("no branch of its own")
  expect(made.git("rev-list", "--count", "main")).toBe("2")
})

test.each([
  ["rebase", "git rebase -q --exec false HEAD~"],
  ["merge", "git merge -q --no-commit --no-ff side"],
])("undo moves no branch under the user's %s", async (what, command) => {
  const made = project({ a: "1" }, ({ write }) => write({ x: "1" }))
  await made.sh("git switch -qc side; git commit -q --allow-empty -m Side; git switch -q main")
  await made.spawn(X, COMMITS)
  const tip = made.git("rev-parse", "main")
  await made.sh(command)
  await expect(made.runs({ action: "undo" })).rejects.toThrow(`A ${what} is under way`)
  expect(made.git("rev-parse", "main")).toBe(tip)
})
