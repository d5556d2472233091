import { expect, test } from "bun:test"
import { symlinkSync, truncateSync } from "node:fs"
import { projectPointer } from "../../../src/base/project.ts"
import { readFiles } from "../../../src/context/read-files.ts"
import { batchRead } from "../../../src/tools/batch-read.ts"
import { scratchFolder } from "../../scratch.ts"
import { workspaces } from "./workspace.ts"

const workspace = workspaces()
const lines = (count: number) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join("")

test("numbers lines, whatever the line endings and byte-order mark", async () => {
  const space = workspace({ "a.txt": "one\ntwo\n", "b.txt": "\uFEFFone\r\ntwo" })
  expect(await space.run(batchRead, { paths: ["a.txt", "b.txt"] })).toBe(
    "==> a.txt (lines 1-2 of 2) <==\n1: one\n2: two\n\n==> b.txt (lines 1-2 of 2) <==\n1: one\n2: two",
  )
})

test.each([
  ["a.txt:2-3", "(lines 2-3 of 5) <==\n2: line 2\n3: line 3"],
  ["a.txt#L2-L3", "(lines 2-3 of 5)"],
  ["a.txt:4-", "(lines 4-5 of 5)"],
  ["a.txt:4:17", "(lines 4-5 of 5)"],
  ["a.txt:0-99", "(lines 1-5 of 5)"],
  ["a.txt:9", "there is no line 9, only 5 lines"],
  ["a.txt:3-2", "ends before it starts"],
  ["take#L2", "1: a name that looks like a range"],
])("reads %s", async (path, expected) => {
  const space = workspace({ "a.txt": lines(5), "take#L2": "a name that looks like a range" })
  expect(await space.run(batchRead, { paths: [path] })).toContain(expected)
})

test("each file that cannot be read gets its own note", async () => {
  const space = workspace({ "ok.txt": "fine", "b.bin": new Uint8Array([1, 0, 2]), empty: "", huge: "", "dir/x": "" })
  truncateSync(space.path("huge"), 11e6)
  const output = await space.run(batchRead, { paths: ["gone", "b.bin", "huge", "dir", "empty", "ok.txt"] })
  const notes = ["no such file", "binary", "too large", "a folder", "Empty file", "1: fine"]
  expect(output.split("\n\n")).toEqual(notes.map((note) => expect.stringContaining(note)))
})

test("large files share what small ones leave, and say where to go on", async () => {
  const files = { a: lines(9000), b: lines(9000), small: lines(3), wide: "x".repeat(1e6) }
  const space = workspace(files, { config: { token_truncation: { maxChars: 5000 } } })
  const output = await space.run(batchRead, { paths: Object.keys(files) })
  const [a = "", b = "", small, wide] = output.split("\n\n")
  expect(output.length).toBeWithin(4000, 5001)
  expect(Math.abs(a.length - b.length)).toBeLessThan(30)
  expect(small).toEndWith("3: line 3")
  expect(wide).toMatch(/1: x{1000,}… \[99\d{4} more characters\]$/)
  const [, last, rest] = /(\d+)\n\[Cut to fit. The rest is (.*)\]$/.exec(a) ?? []
  expect(await space.run(batchRead, { paths: [rest] })).toContain(`<==\n${Number(last) + 1}: `)
})

test("more than twenty paths are refused", async () => {
  await expect(workspace().run(batchRead, { paths: Array(21).fill("a") })).rejects.toThrow("20")
})

test("permissions hold through symlinks, and hide whether a file exists", async () => {
  const space = workspace({ ".env": "SECRET", "../outside/note": "SECRET", "ok.txt": "fine" })
  symlinkSync(space.path(".env"), space.path("harmless.txt"))
  symlinkSync(space.path("../outside"), space.path("door"))
  space.refuse = (permission, pattern) => permission === "external_directory" || pattern.endsWith(".env")
  const paths = [".env", "harmless.txt", "../outside/note", "door/note", "door/absent", "ok.txt"]
  const output = await space.run(batchRead, { paths })
  expect(output.match(/refused/g)).toHaveLength(5)
  expect(output).not.toContain("SECRET")
  expect(output).toEndWith("1: fine")
  expect(space.asked.filter((ask) => ask.startsWith("external"))).toEqual([
    `external_directory ${space.path("../outside/*")}`,
  ])
})

test("for a child in a worktree, the user's checkout is outside the project and the worktree inside", async () => {
  const [user, worktree] = [workspace({ "a.txt": "theirs" }), workspace({ "a.txt": "ours" })]
  await Bun.write(projectPointer(worktree.directory), JSON.stringify(user.app.project))
  worktree.refuse = (permission) => permission === "external_directory"
  expect(await worktree.run(batchRead, { paths: ["a.txt", user.path("a.txt")] })).toMatch(/1: ours[\s\S]*refused\]$/)
})

test("a package's own AGENTS.md comes with the first file that is read there", async () => {
  const directory = scratchFolder({ "AGENTS.md": "Top", "pkg/AGENTS.md": "Use tabs", "pkg/src/a.ts": "a" })
  const call: any = { directory, sessionID: crypto.randomUUID(), permit: async () => {} }
  const names = async () => (await readFiles(["pkg/src/a.ts:1"], call, 1000)).match(/(?<===> )\S+/g)
  expect([await names(), await names()]).toEqual([["pkg/src/a.ts", "pkg/AGENTS.md"], ["pkg/src/a.ts"]])
})
