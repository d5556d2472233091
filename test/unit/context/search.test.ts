import { describe, expect, test } from "bun:test"
import { cpSync, rmSync, symlinkSync } from "node:fs"
import { packagePath } from "../../../src/base/paths.ts"
import { syntaxTreeProblem } from "../../../src/context/grammars.ts"
import { astSearch } from "../../../src/tools/ast-search.ts"
import { workspaces } from "./workspace.ts"

const workspace = workspaces()
const filesIn = (output: string) => [...output.matchAll(/^(.+?):\d+:\d+: /gm)].map(([, file]) => file)
const calls = (...names: string[]) => Object.fromEntries(names.map((name) => [name, "foo(1)\n"]))

test.each([
  ["js", "a.jsx", "x = <b>{foo(1)}</b>", "foo($A)", "1"],
  ["TypeScript", "a.ts", "const n: number = 1", "const n: $A = 1", "number"],
  ["ts", "a.tsx", "x = <Item id={7} />", "<Item id={$A} />", "7"],
  ["ts", "a.ts", "class A { run(n) { go() } }", "run($A) { $$$ }", "n"],
  ["html", "a.html", "<p><b>bold</b></p>", "<b>$A</b>", "bold"],
  ["css", "a.css", "a { color: red; }", "color: $A;", "red"],
  ["css", "a.css", "a { color: red; }", "color: $A", "red"],
  ["py", "a.py", "def run():\n    print('hi')\n", "print($A)", "'hi'"],
  ["py", "a.py", "def run(a):\n    pass\n", "def $A($$$):", "run"],
  ["golang", "a.go", "package a\nfunc f() { fmt.Println(x) }", "fmt.Println($A)", "x"],
  ["go", "a.go", "package a\nfunc f() error { return nil }", "func $A() error { $$$ }", "f"],
  ["rust", "a.rs", "fn f() { value.unwrap(); }", "$A.unwrap()", "value"],
  ["java", "A.java", "class A { void f() { log.info(x); } }", "log.info($A)", "x"],
])("%s: %s with %j matches %j", async (lang, file, source, pattern, captured) => {
  const space = workspace({ [file]: source })
  expect(await space.run(astSearch, { pattern, lang })).toEndWith(`\n  $A = ${captured}`)
})

test("gives positions and captures across languages, and passes over comments and strings", async () => {
  const space = workspace({ "a.ts": '\uFEFFfoo("é", 2, 3)\r\n// foo(0)\r\n  foo("foo(0)")', "b/c.py": "é = foo(x)" })
  expect(await space.run(astSearch, { pattern: "foo($$$ARGS)" })).toBe(
    [
      "3 matches in 2 files.",
      'a.ts:1:1: foo("é", 2, 3)\n  $$$ARGS = "é", 2, 3',
      'a.ts:3:3: foo("foo(0)")\n  $$$ARGS = "foo(0)"',
      "b/c.py:1:5: foo(x)\n  $$$ARGS = x",
    ].join("\n"),
  )
})

describe("which files are searched", () => {
  const files = {
    ...calls(".ci/a.ts", "b.test.ts", "out/c.ts", "src/d é.ts", "src/e.gen.ts"),
    ".gitignore": "out\n*.gen.ts",
  }
  const search = async (space: any, args: object) =>
    filesIn(await space.run(astSearch, { pattern: "foo($A)", ...args }))

  test.each([true, false])("follows .gitignore, unless an ignored path is named (git: %p)", async (git) => {
    const space = workspace(files, { git })
    expect(await search(space, {})).toEqual([".ci/a.ts", "b.test.ts", "src/d é.ts"])
    expect(await search(space, { path: "out" })).toEqual(["out/c.ts"])
    expect(await search(space, { path: "src/e.gen.ts" })).toEqual(["src/e.gen.ts"])
    expect(await search(space, { path: "src" })).toEqual(["src/d é.ts"])
  })

  test("globs include and exclude", async () => {
    const space = workspace(files)
    expect(await search(space, { globs: ["*.ts", "!*.test.ts", "!.ci"] })).toEqual(["src/d é.ts"])
    expect(await search(space, { globs: ["./src/**"], path: "src" })).toEqual(["src/d é.ts"])
    expect(await space.run(astSearch, { pattern: "foo()", globs: ["*.go"] })).toContain("No file to search")
  })

  test("enters submodules and nested repositories, but no symlink, and survives a deleted file", async () => {
    const space = workspace(calls("gone.ts", "module/a.ts", "nested/b.ts", "../outside/c.ts"))
    for (const args of [["init"], ["add", "."], ["commit", "-m", "a"]]) space.git("-C", "module", ...args)
    space.git("add", "gone.ts", "module")
    space.git("-C", "nested", "init")
    rmSync(space.path("gone.ts"))
    symlinkSync(space.path("../outside/c.ts"), space.path("link.ts"))
    symlinkSync(space.path("../outside"), space.path("door"))
    expect(await search(space, {})).toEqual(["module/a.ts", "nested/b.ts"])
  })

  test("names the files it could not search", async () => {
    const space = workspace({ "big.js": " ".repeat(3e6), "old.js": Buffer.from("foo(1) // caf\xe9", "latin1") })
    const output = await space.run(astSearch, { pattern: "foo($A)" })
    expect(output).toEndWith("[Not searched: big.js (over 2 MB), old.js (not UTF-8)]")
  })

  test("does not take the host's trouble for a refusal", async () => {
    const space = workspace(calls("a.ts"))
    space.refuse = () => {
      throw new Error("An outage.")
    }
    await expect(space.run(astSearch, { pattern: "foo($A)" })).rejects.toThrow("An outage.")
  })

  test("obeys read and outside-the-project permissions", async () => {
    const space = workspace(calls("a.ts", "secret.ts", "../outside/b.ts"))
    symlinkSync(space.path("../outside"), space.path("door"))
    expect(await search(space, { path: "door" })).toEqual([space.path("../outside/b.ts")])
    space.refuse = (permission, pattern) => permission === "external_directory" || pattern.endsWith("secret.ts")
    const output = await space.run(astSearch, { pattern: "foo($A)" })
    expect(filesIn(output)).toEqual(["a.ts"])
    expect(output).toContain("1 file that you are not permitted to read")
    for (const path of ["door", "../outside/b.ts", "../outside/absent", "secret.ts"]) {
      await expect(search(space, { path })).rejects.toThrow("refused")
    }
  })
})

test("stops at 200 files, says when it cut the list, and stops when aborted", async () => {
  const space = workspace(calls(...Array.from({ length: 450 }, (_, index) => `f${1000 + index}.ts`)))
  const output = await space.run(astSearch, { pattern: "foo($A)" })
  expect(output).toStartWith("More than 200 matches in 200 files.\nf1000.ts:1:1")
  expect(filesIn(output)).toHaveLength(100)
  expect(output).toContain("Only the first 100")
  expect(await space.run(astSearch, { pattern: "foo($A)", globs: ["f1[01]*"] })).toStartWith("200 matches in 200")
  await expect(space.run(astSearch, { pattern: "foo($A)", rewrite: "x" })).rejects.toThrow("at most")
  await expect(space.run(astSearch, { pattern: "foo($A)" }, AbortSignal.abort())).rejects.toThrow("aborted")
})

test.each(["foo($A", "a(); b()", "foo\\(.*\\)", "$$$", "if (x) {"])("explains the pattern %j", async (pattern) => {
  const space = workspace({ ...calls("a.ts"), "a.html": "<p>x</p>" })
  await expect(space.run(astSearch, { pattern })).rejects.toThrow(/not valid typescript.*one complete piece/)
})

test("a sound pattern with no match is no error, and a missing path is one", async () => {
  const space = workspace(calls("a.ts"))
  expect(await space.run(astSearch, { pattern: "bar($A)" })).toStartWith("No match in 1 file (typescript).")
  await expect(space.run(astSearch, { pattern: "bar($A)", path: "nowhere" })).rejects.toThrow("Cannot search nowhere")
})

describe("grammar packs", () => {
  const inFreshProcess = (script: string, env: object) => {
    const source = `import * as grammars from ${JSON.stringify(packagePath("src/context/grammars.ts"))}; ${script}`
    return Bun.spawnSync([process.execPath, "--eval", source], { env: { ...process.env, ...env } }).stdout.toString()
  }

  test("the bundled ones load, and the error for another names its pack", async () => {
    expect(await syntaxTreeProblem()).toBeUndefined()
    const space = workspace({ "a.rb": "puts 1" })
    await expect(space.run(astSearch, { pattern: "x", lang: "C#" })).rejects.toThrow("@ast-grep/lang-csharp")
    await expect(space.run(astSearch, { pattern: "x", path: "a.rb" })).rejects.toThrow("@ast-grep/lang-ruby")
  })

  test("one that the user added works, beside one that is broken", () => {
    const scope = "opencode/node_modules/@ast-grep"
    const pack = (library: string) =>
      `module.exports = { libraryPath: __dirname + "/${library}", extensions: ["bzl"], languageSymbol: "tree_sitter_python" }`
    const space = workspace({
      [`${scope}/lang-starlark/index.js`]: pack("lib.so"),
      [`${scope}/lang-bad/index.js`]: pack("index.js"),
    })
    cpSync(require("@ast-grep/lang-python").libraryPath, space.path(`${scope}/lang-starlark/lib.so`))
    const script = `const parsers = await grammars.loadParsers()
      console.log(parsers.napi.parse(grammars.grammarNamed(parsers, "bzl").name, "x = 1").root().kind())
      console.log(await grammars.syntaxTreeProblem())`
    expect(inFreshProcess(script, { XDG_CONFIG_HOME: space.directory })).toStartWith(
      "module\n@ast-grep/lang-bad did not load",
    )
  })

  test("a native module that cannot load is explained", () => {
    const env = { NAPI_RS_NATIVE_LIBRARY_PATH: workspace().path("absent.node") }
    expect(inFreshProcess("console.log(await grammars.syntaxTreeProblem())", env)).toContain(
      "@ast-grep/napi did not load",
    )
  })
})
