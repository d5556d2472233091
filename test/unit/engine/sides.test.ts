import { expect, test } from "bun:test"
import { treesOf } from "../../../src/git/trees.ts"
import { gatherEvidence } from "../../../src/verify/evidence.ts"
import { scratchFolder, scratchRepository, writeFiles } from "../../scratch.ts"

type Files = Record<string, string>

/** `script` stands in for the runner that `check` names. */
async function evidenceOf(before: Files, change: Files, check: string, script = check): Promise<string> {
  const { folder } = scratchRepository(before)
  const trees = await treesOf(folder, scratchFolder())
  writeFiles(folder, change)
  const { tree } = await trees.snapshot()
  async function tryOn(other: string) {
    const unpacked = `git -C '${folder}' archive ${other} | tar -xf - && ${script}`
    const options = { cwd: scratchFolder(), env: { ...process.env, ...trees.env }, stdout: "ignore", stderr: "ignore" }
    return { name: check, passed: (await Bun.spawn(["sh", "-c", unpacked], options as any).exited) === 0, output: "" }
  }
  const passed = await tryOn(tree)
  expect(passed.passed).toBe(true)
  const differences = await trees.differences("HEAD", tree)
  return (await gatherEvidence(trees, { tree, differences, commands: [check], passed }, tryOn)).kind
}

const rust = (value: number, want: number, note = "") =>
  `const A: i32 = ${value};${note}\n\n#[cfg(test)]\nmod tests {\n    const WANT: i32 = ${want};\n}\n`

test.each([
  ["a bent expectation", rust(1, 2), rust(1, 1), "own-tests"],
  ["a fix", rust(1, 2), rust(2, 2), "fixed"],
  ["a comment", rust(1, 1), rust(1, 1, " // one"), "none"],
])("tests inside a Rust file are told from its code: %s", async (_what, before, after, kind) => {
  const script = `grep -q "A: i32 $(grep WANT lib.rs | grep -o '= .;')" lib.rs`
  expect(await evidenceOf({ "lib.rs": before }, { "lib.rs": after }, "cargo test", script)).toBe(kind)
})

test.each([
  ["pkg/check.py", "cd pkg && sh check.py"],
  ["scripts/smoke.sh", "sh scripts/smoke.sh"],
])("%s is a test script", async (path, check) => {
  expect(await evidenceOf({ [path]: "exit 1\n" }, { [path]: "exit 0\n" }, check)).toBe("own-tests")
})

test.each([
  ["true", "none"],
  ["sh a.sh", "fixed"],
])("a new project's manifest that runs `%s` gives %s", async (recipe, kind) => {
  const change = { Makefile: `test:\n\t${recipe}\n`, "a.sh": "true\n" }
  expect(await evidenceOf({ "README.md": "" }, change, "make test")).toBe(kind)
})

test("an ignore file is not the code that a new test is about", async () => {
  const change = { "test/new.sh": "true\n", ".gitignore": "coverage\n" }
  expect(await evidenceOf({ "README.md": "" }, change, "sh test/new.sh && test -e .gitignore")).not.toBe("fixed")
})

test.each([
  ["only adds to", "ONE=1\nWANT=2\n", "fixed"],
  ["rewrites", "WANT=2\n", "own-tests"],
])("a new test that the check names, and that %s a helper", async (_what, helper, kind) => {
  const change = {
    "a.txt": "2\n",
    "test/helper.sh": helper,
    "test/new.sh": '. test/helper.sh; [ "$WANT" = $(cat a.txt) ]',
  }
  expect(await evidenceOf({ "a.txt": "1\n", "test/helper.sh": "ONE=1\n" }, change, "sh test/new.sh")).toBe(kind)
})

test.each([
  ["unittest tests.A.test_new", "test_old\ntest_new\n", "fixed"],
  ["pytest -k test_new && pytest", "test_new\n", "own-tests"],
])("`%s` excuses only additions to the file of the test that it selects", async (check, tests, kind) => {
  const [before, change] = [
    { "tests/a.py": "test_old\n", "a.txt": "1\n" },
    { "tests/a.py": tests, "a.txt": "2\n" },
  ]
  expect(await evidenceOf(before, change, check, "grep -q test_new tests/a.py && grep -q 2 a.txt")).toBe(kind)
})
