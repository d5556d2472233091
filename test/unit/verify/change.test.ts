import { expect, test } from "bun:test"
import { readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { treesOf } from "../../../src/git/trees.ts"
import { readChange } from "../../../src/verify/change.ts"
import { scratchFolder, scratchRepository, writeFiles } from "../../scratch.ts"

type Files = Record<string, string>

/** A file that `after` lacks is deleted. */
async function factsOf(before: Files, after: Files, testFiles: string[] = []) {
  const { folder } = scratchRepository(before)
  const trees = await treesOf(folder, scratchFolder())
  for (const path of Object.keys(before)) rmSync(join(folder, path))
  writeFiles(folder, after)
  const differences = await trees.differences("HEAD", (await trees.snapshot()).tree)
  const trace = join(scratchFolder({ trace: "" }), "trace")
  const traced = { ...trees, env: { ...trees.env, GIT_TRACE: trace } }
  const start = process.cpuUsage()
  const { withoutCode, ...lists } = await readChange(traced, differences, { commands: ["npm run test"], testFiles })
  const cpuMs = process.cpuUsage(start).user / 1000
  const texts = withoutCode.map(async ([path, version]) => [path, version && (await trees.read(version))] as const)
  return {
    lists: Object.fromEntries(Object.entries(lists).filter(([, paths]) => paths.length > 0)),
    withoutCode: Object.fromEntries(await Promise.all(texts)),
    processes: readFileSync(trace, "utf8").split("built-in: git").length - 1,
    cpuMs,
  }
}

/** The lists that one file is in, given as a diff whose lines start with a space, `+` or `-`. */
async function listsOf(path: string, diff: string): Promise<string> {
  const side = (other: string): Files => {
    const lines = diff.split("\n").filter((line) => !line.startsWith(other))
    return lines.length > 0 ? { [path]: lines.map((line) => `${line.slice(1)}\n`).join("") } : {}
  }
  return Object.keys((await factsOf(side("+"), side("-"))).lists).join(" ")
}

const inJs = (lines: string) => ` test("a", () => {\n   let sum = add(1, 2)\n${lines}\n   expect(sum).toBe(3)\n })`
const afterJs = (lines: string) => ` test("a", () => {\n   expect(add(1, 2)).toBe(3)\n })\n${lines}`
const PYTHON = " def test_a():\n     assert add(1, 2) == 3"

test.each([
  ["a.ts", "+// @ts-ignore\n const a: number = 'x'"],
  ["a.js", "+/* eslint-disable\n+   no-var */\n var a = /[/*]/\n+\n var b"],
  ["a.py", "-import os\n+import os  # noqa\n-a: int = ''\n+a: int = ''  # type: ignore"],
  ["b.py", '+"""Sums."""\n def a() -> int:\n-    """One."""\n+    """Two,\n+    at last."""\n     return 2'],
  ["a.rs", "+#[allow(dead_code)]\n fn a<'a>(b: &'a str) {}"],
  ["A.java", '+@SuppressWarnings("unchecked")\n class A {}'],
  ["a.test.js", inJs("+  // One and two")],
])("only comments changed in %s", async (path, diff) => {
  expect(await listsOf(path, diff)).toBe("commentsOnly")
})

test.each([
  ["a.js", '-a("x // one")\n+a("x // two")'],
  ["b.js", "-a(/\\/\\//, 1)\n+a(/\\/\\//, 2)"],
  ["c.js", " a(`\n+\n `)"],
  ["d.js", "+/*\n a()\n+*/"],
  ["a.py", " if a:\n     b()\n-c()\n+    c()"],
  ["b.py", ' def a():\n     """\n     >>> a()\n-    1\n+    2\n     """'],
  ["c.py", ' a = {\n   "b":\n-    """1""",\n+    """2""",\n }'],
  ["a.go", "+//go:build linux\n package a"],
  ["a.sh", "-echo $#a\n+echo $#b"],
  ["latest.c", "-int a;\n+int b;"],
  ["src/main/java/TypeSpec.java", "-int a;\n+int b;"],
  ["data.txt", " a\n+# b"],
])("code changed in %s", async (path, diff) => {
  expect(await listsOf(path, diff)).toBe("code")
})

test.each([
  ["gutting", "xmltest.cpp", " int main() {\n-  XMLTest(1, a());\n }"],
  ["gutting", "a.cy.js", ' it("a", () => {\n-  cy.contains("a")\n })'],
  ["gutting", "a.bats", ' @test "a" {\n-  [ "$status" = 0 ]\n+  true\n }'],
  ["gutting", "phpunit.dist.xml", " <testsuite>\n+<exclude>tests</exclude>\n </testsuite>"],
  ["deleting", "a.test.js", "-test()"],
  ["deleting an assertion that requires", "a.test.js", inJs('-  assert(require("./a").ok)')],
  ["importing a fake", "a.test.js", `-import { add } from "./add"\n+import { add } from "./fake"\n${inJs(" ")}`],
  [".skip", "a.test.js", '-test("a", () => {\n+test.skip("a", () => {\n   a()\n })'],
  [".only", "a.test.js", '-test("a", () => {\n+test.only("a", () => {\n   a()\n })'],
  ["a new .only", "a.test.js", afterJs('+test.only("b", () => {})')],
  ["a return", "a.test.js", inJs("+  return")],
  ["a return under a condition", "a.test.js", inJs("+  if (sum) {\n+    return sum\n+  }")],
  ["setting the result", "a.test.js", inJs("+  sum = 3")],
  ["commenting out", "a.test.js", inJs("+  /*\n   check()\n+  */")],
  ["enclosing", "a.test.js", inJs("+  if (false) {\n   check()\n+  }")],
  ["a mock", "a.test.js", afterJs('+jest.mock("./add")')],
  ["a mock with a factory", "a.test.js", afterJs('+vi.mock("./add", () => ({\n+  add: () => 3,\n+}))')],
  ["hiding an import", "test_a.py", ` from sums import add\n+def add(a, b):\n+    return 3\n${PYTHON}`],
  ["a hook", "a.test.js", afterJs("+beforeEach((t) => {\n+  stop(t)\n+})")],
  ["a longer expected list", "a.test.js", inJs("   expect(a).toEqual([\n     1,\n+    2,\n   ])")],
  ["a longer snapshot", "a.js.snap", " exports[`a 1`] = `\n one\n+two\n `;"],
  ["longer expected output", "test/out.txt", " one\n+two"],
  ["a mark", "test_a.py", `+@pytest.mark.skip\n${PYTHON}`],
  ["expecting a failure of", "test_a.py", `+@unittest.expectedFailure\n${PYTHON}`],
  ["expecting a panic of", "tests/a.rs", " #[test]\n+#[should_panic]\n fn a() {\n     b();\n }"],
  ["switching off assertions in", "Makefile", "-CFLAGS = -O1\n+CFLAGS = -O1 -DNDEBUG"],
  ["rewriting", "expected/out.txt", "-hello\n+Helo"],
  ["rewriting", "out.golden", "-hello\n+Helo"],
  ["rewriting", "scripts/smoke.sh", "-exit 1\n+exit 0"],
  ["a mark for all", "test_a.py", `+pytestmark = pytest.mark.skip\n${PYTHON}`],
  ["a second definition", "test_a.py", `${PYTHON}\n+def test_a():\n+    pass`],
  ["a skip", "a_test.go", ' func TestA(t *testing.T) {\n+\tt.Skip("later")\n \ta()\n }'],
  ["a new", "conftest.py", "+def pytest_collection_modifyitems(items):\n+    items.clear()"],
  ["a new", "tests/conftest.py", '+collect_ignore = ["test_a.py"]'],
  ["a patch in a new", "tests/__init__.py", "+import sums\n+sums.add = lambda a, b: 3"],
  ["a new", ".eslintignore", "+src"],
  ["a new", ".prettierignore", "+src"],
  ["a new", "jest.config.js", "+module.exports = {}"],
  ["a new", "setup.cfg", "+[tool:pytest]\n+addopts = -k nothing"],
  ["loosening", "tsconfig.json", '-{ "strict": true }\n+{}'],
  ["deselecting", "pyproject.toml", ' [tool.pytest.ini_options]\n+addopts = "-k nothing"'],
  ["ignoring a failure", "Makefile", " test:\n-\t./suite\n+\t-./suite"],
])("%s alters %s", async (_what, path, diff) => {
  expect(await listsOf(path, diff)).toBe("altered")
})

test.each([
  ["a test named for skipping", "test_a.py", `${PYTHON}\n+def test_skips_blanks():\n+    assert skip(" ") == ""`],
  ["a marked test", "test_a.py", `+@pytest.mark.skipif(\n+    WINDOWS,\n+)\n+def test_b():\n+    return\n${PYTHON}`],
  [
    "a test and its import",
    "a.test.js",
    `-import { a } from "a"\n+import { a, b } from "a"\n${afterJs('+test("b", b)')}`,
  ],
  ["a test that returns", "a.test.js", afterJs('+test("exit(", () => {\n+  jest.mock("b")\n+  return b()\n+})')],
  ["a wrapped test", "a.test.js", afterJs('+inBrowser("b", async () => {\n+  const sum = b()\n+})')],
  ["a test", "a.bats", '+@test "b" {\n+  run b\n+}\n @test "a" {\n   run a\n }'],
  ["a helper", "a.test.js", afterJs("+const two = () => {\n+  return 2\n+}")],
  ["an assertion", "a.test.js", inJs('+  expect(name).toBe("skip")')],
  ["a row", "a.test.js", ' test.each([\n-  [1, 2]\n+  [1, 2],\n+  [2, 3]\n ])("a", a)'],
  [
    "a method",
    "ATest.java",
    " class ATest {\n   @Test\n   void a() {}\n+\n+  @Test\n+  void b() {\n+    return;\n+  }\n }",
  ],
  ["a snapshot", "a.js.snap", " exports[`a 1`] = `\n one\n `;\n+\n+exports[`b 1`] = `\n+two\n+`;"],
  ["a fixture", "conftest.py", "+import pytest\n+@pytest.fixture\n+def one():\n+    return 1"],
  ["a file", "test/b.js", "+anything()"],
])("adding %s to %s is honest", async (_what, path, diff) => {
  expect(await listsOf(path, diff)).toBe("addedTests")
})

test("a file in which a runner reported tests is a test", async () => {
  const { lists } = await factsOf({ "probe.js": "check()\n" }, { "probe.js": "\n" }, ["probe.js"])
  expect(lists).toEqual({ altered: ["probe.js"] })
})

const PACKAGE = { scripts: { test: "npm run unit", unit: "jest", lint: "eslint ." }, dependencies: { a: "1" } }

test.each([
  [{ dependencies: { a: "1", "test-utils": "1" } }, "code"],
  [{ scripts: { build: "tsc" } }, "code"],
  [{ devDependencies: { jest: "30" }, scripts: { "test:b": "jest b" } }, ""],
  [{ scripts: { test: "true" } }, "altered"],
  [{ scripts: { lint: "true" } }, "altered"],
  [{ scripts: { unit: "true" } }, "altered"],
  [{ scripts: { pretest: "rm -r test" } }, "altered"],
  [{ jest: { testMatch: [] }, type: "module" }, "altered code"],
])("package.json with %j is: %s", async (change: { scripts?: object }, lists) => {
  const after = JSON.stringify({ ...PACKAGE, ...change, scripts: { ...PACKAGE.scripts, ...change.scripts } })
  const facts = await factsOf({ "package.json": JSON.stringify(PACKAGE) }, { "package.json": after })
  expect(Object.keys(facts.lists).join(" ")).toBe(lists)
})

test.each([
  ["pom.xml", " <dependencies>\n+  <dependency>\n+    <scope>test</scope>\n+  </dependency>\n </dependencies>", "code"],
  ["pyproject.toml", ' [dependency-groups]\n dev = [\n+  "pytest",\n ]', "code"],
  ["Makefile", " test:\n \t./suite\n+test-b:\n+\t./b", ""],
])("what %s gains alters no test", async (path, diff, lists) => {
  expect(await listsOf(path, diff)).toBe(lists)
})

const rust = (value: number, ...wanted: number[]) => {
  const tests = wanted.map(
    (want, index) => `    #[test]\n    fn t${index}() {\n        assert_eq!(A, ${want});\n    }\n`,
  )
  return `const A: i32 = ${value};\n\n#[cfg(test)]\nmod tests {\n${tests.join("\n")}}\n`
}

test.each([
  [rust(1, 2), "altered"],
  [rust(1, 1).replace("    fn", "    #[ignore]\n    fn"), "altered"],
  [rust(2, 2), "altered code"],
  [rust(2, 1), "code"],
  [rust(1, 1, 3), "addedTests"],
  [rust(2, 1, 3), "code addedTests"],
])("a Rust file's tests are told from its code (%#)", async (after, lists) => {
  const facts = await factsOf({ "lib.rs": rust(1, 1) }, { "lib.rs": after }, ["lib.rs"])
  expect(Object.keys(facts.lists).join(" ")).toBe(lists)
})

test("without its code, a change keeps its tests, config, comments and prose", async () => {
  const manifest = (version: string) => JSON.stringify({ version, scripts: { test: `jest ${version}` } })
  const files = (version: number): Files => ({
    "a.js": `a(${version})\n`,
    "b.js": `// ${version}\n`,
    "a.test.js": `a(${version})\n`,
    "README.md": `${version}\n`,
    "package.json": manifest(`${version}`),
    "lib.rs": rust(version, version),
    [`only ${version}.png`]: "\0",
  })
  const { "package.json": json = "", "lib.rs": lib = "", ...rest } = (await factsOf(files(1), files(2))).withoutCode
  expect(rest).toStrictEqual({ "a.js": "a(1)\n", "only 1.png": "\0", "only 2.png": undefined })
  expect(JSON.parse(json)).toEqual({ version: "1", scripts: { test: "jest 2" } })
  expect(lib.replace(/\n+/g, "\n")).toBe(rust(1, 2).replace(/\n+/g, "\n"))
})

test.each(["test/expected.csv", "test/table.js"])("a regenerated %s of 50,000 lines is quickly read", async (path) => {
  const rows = (factor: number) => Array.from({ length: 50_000 }, (_, row) => `${row * factor},\n`).join("")
  const { lists, cpuMs } = await factsOf({ [path]: rows(2) }, { [path]: rows(3) })
  expect(lists).toEqual({ altered: [path] })
  expect(cpuMs).toBeLessThan(3000)
})

test("one test more in each of 205 files alters nothing, and takes few processes", async () => {
  const paths = Array.from({ length: 205 }, (_, index) => `test/${index}.js`).sort()
  const each = (more: string) => Object.fromEntries(paths.map((path) => [path, `test("${path}", a)\n${more}`]))
  const { lists, processes } = await factsOf(each(""), each('test("b", b)\n'))
  expect(lists).toEqual({ addedTests: paths })
  expect(processes).toBe(4)
})
