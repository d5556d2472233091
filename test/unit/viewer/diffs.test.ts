// Slow: it makes workspaces.
import { describe, expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import fc from "fast-check"
import { unshown, withinLimit } from "../../../src/viewer/file-patch.ts"
import { diffLines } from "../../../src/viewer/page/review/diff-lines.ts"
import { highlight } from "../../../src/viewer/page/review/highlight.ts"
import { readWork } from "../../../src/viewer/task-diff.ts"
import { writeFiles } from "../../scratch.ts"
import { project } from "../engine/careless.ts"

const SEEDED = { seed: 7, numRuns: 200 }

const changedLines = ({ patch }) => patch.split("\n").filter((line) => /^[+-](?![+-])/.test(line))

describe.each(["shared", "changes", "commits"])("tasks that edit one file, as %s", (form) => {
  test("show as one change, unless the user's came between", async () => {
    const start = "0\n".repeat(9)
    const made = project({ "a.txt": start, "b.txt": start }, async ({ name, directory, write }) => {
      const longer = (file: string) => `${readFileSync(join(directory, file), "utf8")}${name}\n`
      if (name !== "pause") return write({ "a.txt": longer("a.txt"), "b.txt": longer("b.txt") })
      writeFiles(made.folder, { "b.txt": `mine\n${made.read("b.txt")}` })
      if (form === "commits") made.commit()
    })
    const isolate = form !== "shared"
    const list = [
      { id: "x", isolate },
      { id: "pause", isolate: false, needs: ["x"] },
      { id: "y", isolate, needs: ["pause"] },
    ]
    await made.spawn(list, isolate ? { land: form } : {})
    const shown = async (task?: string) =>
      (await readWork(made.latest(), task)).files.map((file) => [file.path, file.tasks, changedLines(file)])
    expect(await shown()).toEqual([
      ["a.txt", ["x", "y"], ["+x", "+y"]],
      ["b.txt", ["x"], ["+x"]],
      ["b.txt", ["y"], ["+y"]],
    ])
    expect(await shown("y")).toEqual([
      ["a.txt", ["y"], ["+y"]],
      ["b.txt", ["y"], ["+y"]],
    ])
  })
})

test("every kind of change is named, whatever the file is called", async () => {
  const odd = 'ü "b/x".txt'
  const made = project(
    { "old.txt": "kept\n".repeat(9), "gone.txt": "-- gone\n", "run.sh": "true\n" },
    async ({ write, sh }) => {
      await write({ [odd]: "++ plus\r\ndiff --git a/x b/x", "picture.png": "\0\x01", empty: "" })
      await sh("mv old.txt 'new name.txt' && rm gone.txt && chmod +x run.sh")
    },
  )
  await made.spawn([{ id: "x", isolate: true }])
  const { files } = await readWork(made.latest())
  expect(files.map(({ path, change, added, removed, note }) => [path, change, added, removed, note])).toEqual([
    ["empty", "new", 0, 0, undefined],
    ["gone.txt", "deleted", 0, 1, undefined],
    ["new name.txt", "renamed from old.txt", 0, 0, undefined],
    ["picture.png", "new", 0, 0, expect.stringContaining("binary")],
    ["run.sh", "mode 100644 → 100755", 0, 0, undefined],
    [odd, "new", 2, 0, undefined],
  ])
})

test("a discarded task's diff comes from the journal, and a contest that none won has none of its own", async () => {
  const made = project({ "a.txt": "0\n" }, ({ write }) => write({ "a.txt": "1\n" }))
  await made.spawn([{ id: "x", attempts: 2, check: "grep 2 a.txt", maxIterations: 1 }])
  await made.runs({ action: "discard", task: "x#1" })
  const shown = async (task?: string) =>
    (await readWork(made.latest(), task)).files.map((file) => [file.source, file.away, changedLines(file)])
  expect([await shown("x"), await shown("x#1"), await shown("x#2")]).toEqual([
    [],
    [["journal", "discarded", ["-0", "+1"]]],
    [["branch", "not landed", ["-0", "+1"]]],
  ])
})

test("patches fit their limit, a fair share is never cut, and each cut is counted", () => {
  const sizes = fc.array(fc.nat(60), { minLength: 1, maxLength: 8 })
  const property = fc.property(sizes, fc.integer({ min: 200, max: 1500 }), (counts, limit) => {
    const files = counts.map((count) => ({ ...unshown("a", ""), patch: Array(count).fill("+line").join("\n") }))
    const shown = withinLimit(files, limit)
    expect(shown.map(({ patch }) => patch).join("").length).toBeLessThanOrEqual(limit)
    for (const [index, { patch, cutLines }] of shown.entries()) {
      expect(patch.split("\n").filter(Boolean).length + cutLines).toBe(counts[index])
      if (files[index].patch.length <= limit / files.length) expect(cutLines).toBe(0)
    }
  })
  fc.assert(property, SEEDED)
})

test("highlighting leaves every line's text as it was", () => {
  const piece = fc.constantFrom(..."/* */ ` $ { } \" ' \\ # // <a> </script> ``` if 1 é".split(" "), " ", "\r", '"""')
  const lines = fc.array(fc.string({ unit: piece }), { minLength: 1 })
  const path = fc.constantFrom("a.tsx", "a.py", "a.html", "a.md", "a.sh", "a.yml", "a.rs", "Makefile", "constructor")
  const property = fc.property(path, lines, (name, code) => {
    expect(highlight(name, code).map((tokens) => tokens.map(({ text }) => text).join(""))).toEqual(code)
  })
  fc.assert(property, SEEDED)
})

test("each side of a hunk has its own numbers, and its own comments", () => {
  const patch = "diff --git a/a.js b/a.js\n@@ -7,2 +9,3 @@\n-let a\n+/* a\n+*/\n let b\n\\ No newline at end of file"
  expect(diffLines("a.js", patch).map(({ kind, number, tokens }) => [kind, number, tokens[0].kind])).toEqual([
    ["hunk", undefined, undefined],
    ["removed", 7, "kwd"],
    ["added", 9, "cmnt"],
    ["added", 10, "cmnt"],
    ["same", 11, "kwd"],
    ["hunk", undefined, undefined],
  ])
})
