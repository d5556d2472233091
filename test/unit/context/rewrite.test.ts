import { expect, test } from "bun:test"
import { chmodSync, statSync, writeFileSync } from "node:fs"
import { astSearch } from "../../../src/tools/ast-search.ts"
import { workspaces } from "./workspace.ts"

const workspace = workspaces()
const rename = { pattern: "foo($A)", rewrite: "bar($A)" }

test.each([
  ["several nodes", "a.ts", "foo(1,  2); foo()", "foo($$$A)", "bar($$$A)", "bar(1,  2); bar()"],
  ["a variable for any node", "a.ts", "foo(1)", "foo($$A)", "bar($$A)", "bar(1)"],
  ["the same in Python", "a.py", "foo(1)", "foo($$A)", "bar($$A)", "bar(1)"],
  ["an unnamed node", "a.js", "function f() { return; }", "return $$A", "return 0$$A", "function f() { return 0; }"],
  ["wide characters", "a.ts", '"é😀"; foo("日本")', "foo($A)", "bar($A)", '"é😀"; bar("日本")'],
  ["a mark and CRLF", "a.ts", "\uFEFF\r\n\tfoo(1)\r\n", "foo($A)", "a()\nb($A)", "\uFEFF\r\n\ta()\r\n\tb(1)\r\n"],
  ["dollars", "a.ts", 'foo("$& $A")', "foo($A)", "$($A, $el, $_GET)", '$("$& $A", $el, $_GET)'],
  ["an unsaid semicolon", "a.js", "var a = 1;", "var $A = $B", "let $A = $B", "let a = 1;"],
  ["a semicolon said once", "a.js", "var a = 1;", "var $A = $B", "let $A = $B;", "let a = 1;"],
  ["an unsaid declarator", "a.js", "var a = 1, b = 2;", "var $A = $B", "let $A = $B", "let a = 1, b = 2;"],
  [
    "an unsaid else",
    "a.js",
    "if (a) { b } else { c }",
    "if ($A) { $$$B }",
    "if (!$A) { $$$B }",
    "if (!a) { b } else { c }",
  ],
  ["an unsaid body", "a.js", "class A { m() {} }", "class $A", "class New$A", "class NewA { m() {} }"],
  ["a Python body", "a.py", "def f(a):\n    return a\n", "def f($$$A):", "def g($$$A):", "def g(a):\n    return a\n"],
  [
    "a capture that ends in a line comment",
    "a.js",
    "if (a) {\n  b() // why\n}",
    "if ($A) { $$$B }",
    "if (!$A) { $$$B }",
    "if (!a) { b() // why\n }",
  ],
  ["such a capture at a line's end", "a.js", "f(a // why\n)", "f($$$A)", "g(\n$$$A\n)", "g(\na // why\n)"],
  ["a keyword that is said", "a.py", "async def f():\n    b", "async def f():", "def g():", "def g():\n    b"],
  ["keywords in a wildcard", "a.js", "f(async () => 1, typeof a,)", "f($_, $A)", "g($A)", "g(typeof a)"],
  ["an added argument", "a.js", "f(); f(1); f(1,)", "f($$$A)", "f($$$A, x)", "f(x); f(1, x); f(1, x)"],
  ["a deletion", "a.js", "a();log(1);b()", "log($A);", "", "a();b()"],
  [
    "Go",
    "a.go",
    "package a\nfunc f() { fmt.Println(x) }",
    "fmt.Println($A)",
    "log.Print($A)",
    "package a\nfunc f() { log.Print(x) }",
  ],
  ["CSS", "a.css", "a { color: red; top: 0 }", "color: $A", "fill: $A", "a { fill: red; top: 0 }"],
  [
    "indentation, but not a string's",
    "a.py",
    'def f():\n    if a:\n        b("""x\n        y""")\n        c()\n',
    "if $A:\n    $$$B",
    "with lock:\n    if $A:\n        $$$B",
    'def f():\n    with lock:\n        if a:\n            b("""x\n        y""")\n            c()\n',
  ],
])("rewrites with %s", async (_, file, before, pattern, rewrite, after) => {
  const space = workspace({ [file]: before })
  await space.run(astSearch, { pattern, rewrite, apply: true })
  expect(space.read(file)).toBe(after)
})

test("a preview shows a diff, and neither asks to edit nor writes", async () => {
  const space = workspace({ "a.ts": "foo(foo(1))\n" })
  const output = await space.run(astSearch, rename)
  expect(output).toContain("--- a.ts\n+++ a.ts\n@@ -1,1 +1,1 @@\n-foo(foo(1))\n+bar(foo(1))")
  expect(output).toContain("1 more inside other matches")
  expect(space.read("a.ts")).toBe("foo(foo(1))\n")
  expect(space.asked).toEqual([`read ${space.path("a.ts")}`])
})

test("one refused file stops the whole rewrite, and a permitted one keeps file modes", async () => {
  const space = workspace({ "a.ts": "foo(1)", "b.ts": "foo(2)" })
  chmodSync(space.path("a.ts"), 0o755)
  space.refuse = (permission, pattern) => permission === "edit" && pattern.endsWith("b.ts")
  await expect(space.run(astSearch, { ...rename, apply: true })).rejects.toThrow("edit refused")
  expect(space.read("a.ts")).toBe("foo(1)")
  space.refuse = () => false
  expect(await space.run(astSearch, { ...rename, apply: true })).toStartWith("Wrote 2 replacements in 2 files.")
  expect(statSync(space.path("a.ts")).mode & 0o777).toBe(0o755)
})

test("an edit made while the permission prompt was open is kept", async () => {
  const space = workspace({ "a.ts": "foo(1)", "b.ts": "foo(2)" })
  space.refuse = (permission) => permission === "edit" && writeFileSync(space.path("b.ts"), "mine")
  await expect(space.run(astSearch, { ...rename, apply: true })).rejects.toThrow("b.ts changed")
  expect([space.read("a.ts"), space.read("b.ts")]).toEqual(["foo(1)", "mine"])
})

test("a rewrite that would lose code is refused", async () => {
  const space = workspace({ "a.ts": "foo(1)" })
  const apply = (args: object) => space.run(astSearch, { ...args, apply: true })
  await expect(apply({ pattern: "foo($A)", rewrite: "bar($B)" })).rejects.toThrow(
    "uses $B, but the pattern captures $A",
  )
  await expect(apply({ pattern: "foo($$$)", rewrite: "bar($$$)" })).rejects.toThrow("give $$$ a name")
  await expect(apply({ pattern: "foo($A)" })).rejects.toThrow("needs a rewrite")
  expect(space.read("a.ts")).toBe("foo(1)")
})

test("a rewrite that breaks a file's syntax is flagged, and not written", async () => {
  const space = workspace({ "a.js": "foo(1)", "b.js": "x = foo(1)", "c.js": "x = foo(1)\n)) broken before" })
  const deletion = { pattern: "foo($A)", rewrite: " " }
  expect(await space.run(astSearch, deletion)).toContain("[The result would not parse in b.js]")
  await expect(space.run(astSearch, { ...deletion, apply: true })).rejects.toThrow("would not parse in b.js")
  expect([space.read("a.js"), space.read("b.js")]).toEqual(["foo(1)", "x = foo(1)"])
})

test.each([
  ["async", "a.js", "async function f() { a }", "function f() { $$$B }"],
  ["async", "a.py", "async def f(a):\n    b\n", "def f($$$A):"],
  ["static", "a.js", "class A { static m() { a } }", "m() { $$$B }"],
  ["await", "a.js", "for await (const a of b) { c }", "for (const $A of $B) { $$$C }"],
])("a match with an unsaid %s is left alone and named: %s %j", async (keyword, file, source, pattern) => {
  const space = workspace({ [file]: source })
  const report = await space.run(astSearch, { pattern, rewrite: `${pattern} `, apply: true })
  expect(report).toContain(`1 left alone, having a keyword that the pattern lacks: \`${keyword}\` at ${file}:1`)
  expect(space.read(file)).toBe(source)
})
