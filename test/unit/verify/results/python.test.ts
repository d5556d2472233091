// Slow: it starts real test runners.
import { describe, expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { check, listed, manifest, messageOf, project, under, withVariables } from "./observing.ts"

const green = {
  "sums.py": "",
  "unused.py": "",
  "test_sums.py": `import unittest, sums
class Sums(unittest.TestCase):
    def test_足す(self): pass
    @unittest.skip("later")
    def test_later(self): pass
`,
}

const RUNNERS = [
  { command: "pytest", named: (_module: string, name: string) => `Sums::${name}` },
  { command: "python3 -m unittest", named: (module: string, name: string) => `${module}.Sums.${name}` },
]

for (const { command, named } of RUNNERS) {
  describe.skipIf(!Bun.which(command.split(" ")[0]))(command, () => {
    const greenIn = (folder = "") => [
      `passed ${folder}test_sums.py: ${named("test_sums", "test_足す")}`,
      `skipped ${folder}test_sums.py: ${named("test_sums", "test_later")}`,
    ]

    test("names each test and what was loaded", async () => {
      const red = "import unittest\nclass Sums(unittest.TestCase):\n    def test_red(self): self.assertEqual(1, 2)"
      const folder = project({ ...green, "test_red.py": red })
      const result = await check(command, folder)
      expect(listed(result)).toEqual([`failed test_red.py: ${named("test_red", "test_red")}`, ...greenIn()])
      expect(messageOf(result, "test_red")).toContain("1 != 2")
      expect(messageOf(result, "test_red")).not.toContain(folder)
      expect(result.loaded).toEqual(["sums.py", "test_red.py", "test_sums.py"])
    })

    test("a rerun leaves out the files that it has no use for", async () => {
      const red = "import unittest\nclass Sums(unittest.TestCase):\n    def test_red(self): self.fail()"
      const folder = project({ ...green, "test_red.py": red })
      const result = await check(command, folder, { observe: { top: folder, skip: ["test_sums.py"] } })
      expect([listed(result), result.canSkip]).toEqual([[`failed test_red.py: ${named("test_red", "test_red")}`], true])
    })

    test("a file that fails to load is a failure, through npm test", async () => {
      const folder = project({ "test_bad.py": "import missing", "package.json": manifest("app", command) })
      const result = await check("npm test", folder)
      expect(listed(result)).toEqual(["failed test_bad.py: test_bad.py"])
      expect(messageOf(result, "test_bad.py")).toContain("missing")
    })

    test.each(["PYTHONPATH ?= lib", "PYTHONPATH = lib"])("a monorepo's Makefile may say %s", async (setting) => {
      const { "sums.py": _, ...rest } = green
      const files = { ...rest, "lib/sums.py": "" }
      const Makefile = `export ${setting}\ntest:\n\tcd a && ${command}\n\tcd b && ${command}`
      const result = await check("make test", project({ ...under("a", files), ...under("b", files), Makefile }))
      expect(listed(result)).toEqual([...greenIn("a/"), ...greenIn("b/")].sort())
      expect(result.loaded).toContainValues(["a/lib/sums.py", "b/lib/sums.py"])
    })

    test("the user's sitecustomize runs, and a runner that a test starts is not counted", async () => {
      const folder = project({
        ...under("fixtures", { "inner.py": green["test_sums.py"], "sums.py": "" }),
        "site/sitecustomize.py": "MARK = 1",
        "test_outer.py": `import unittest, subprocess, sitecustomize
class Sums(unittest.TestCase):
    def test_outer(self):
        assert sitecustomize.MARK
        subprocess.check_call("${command} inner.py", shell=True, cwd="fixtures")`,
      })
      const result = await withVariables({ PYTHONPATH: join(folder, "site") }, () => check(command, folder))
      expect(listed(result)).toEqual([`passed test_outer.py: ${named("test_outer", "test_outer")}`])
    })

    test("a filter that matches nothing gives no tests", async () => {
      expect((await check(`${command} -k nothing`, project(green))).tests).toEqual([])
    })
  })
}

test.skipIf(!Bun.which("pytest"))("pytest's own JUnit report is written, and counts no test twice", async () => {
  const top = project(green)
  const result = await check("pytest --junitxml=own.xml", top, { observe: { top, junit: "own.xml" } })
  expect(result.tests).toHaveLength(2)
  expect(readFileSync(join(top, "own.xml"), "utf8")).toContain("test_later")
})

test.skipIf(!Bun.which("python3"))("a plain Python script has unknown tests, and says what it loaded", async () => {
  const result = await check("python3 script.py", project({ ...green, "script.py": "import sums" }))
  expect([result.output, result.tests, result.loaded]).toEqual(["", undefined, ["script.py", "sums.py"]])
})

test.skipIf(!Bun.which("python3")).each(["tests.test_bad", "tests/test_bad.py", "tests.test_bad.Case.test_one"])(
  "unittest's stand-in for %s, which fails to load, is that file and no test of its own",
  async (name) => {
    const folder = project({ "tests/__init__.py": "", "tests/test_bad.py": "import missing" })
    expect(listed(await check(`python3 -m unittest ${name}`, folder))).toEqual([
      "failed tests/test_bad.py: tests/test_bad.py",
    ])
  },
)
