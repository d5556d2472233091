import { expect, test } from "bun:test"
import { existsSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { MAX_CHECK_OUTPUT } from "../../../../src/verify/command.ts"
import { scratchFolder } from "../../../scratch.ts"
import { check, listed, messageOf, project, withVariables } from "./observing.ts"

const REPORT = `<?xml version="1.0"?>
<!-- <testcase name="commented"/> -->
<testsuite name="app.SumTest">
  <testcase classname="app.SumTest" name="a &lt; b &#x8DB3;"/>
  <testcase classname="app.SumTest" name="a > b" file="src/Sum.java"><failure message="expected 1"><![CDATA[at <Sum>]]></failure></testcase>
  <testcase classname="app.SumTest" name='later'><skipped/><system-out>noise</system-out></testcase>
</testsuite>`

test("JUnit reports count only if the command wrote them whole", async () => {
  const top = project({ "app/new.txt": REPORT, "app/out/stale.xml": REPORT.replaceAll("SumTest", "Stale") })
  const run = (command: string) => check(command, join(top, "app"), { observe: { top, junit: "out/*.xml" } })
  const result = await run("cp new.txt out/new.xml; echo failing; false")
  expect(listed(result)).toEqual([
    "failed app/src/Sum.java: app.SumTest > a > b",
    "passed undefined: app.SumTest > a < b 足",
    "skipped undefined: app.SumTest > later",
  ])
  expect(messageOf(result, "a > b")).toBe("expected 1\nat <Sum>")
  expect((await run("true")).tests).toBeUndefined()
  expect((await run("head -n 4 new.txt > out/new.xml")).tests).toBeUndefined()
})

test("each of several long failures keeps what was expected, at its end", async () => {
  const tests = `for (let n = 0; n < 4; n++)
    require("node:test")("page " + n, () => { throw new Error("expected " + "<p>".repeat(2000) + " to match /title " + n + "/") })`
  const { output } = await check("node a.test.js", project({ "a.test.js": tests }))
  for (const n of [0, 1, 2, 3])
    expect(output).toMatch(new RegExp(`- page ${n} .*\\n  Error: expected <p>.* \\[…\\] .* to match /title ${n}/`))
})

test("many short failures keep their values, and not their stacks", async () => {
  const tests = `const compare = (id) => require("node:assert").deepStrictEqual({ id, total: 107 }, { id, total: 108 })
    for (let n = 0; n < 12; n++) require("node:test")("invoice " + n, () => compare(n))`
  const { output } = await check("node a.test.js", project({ "a.test.js": tests }))
  expect(output).toMatch(/^12 failed:\n- invoice 0 [^…]*\+ +total: 107\s+- +total: 108[^…]*\[…\]\n- invoice 1 /)
})

test("one failure before 3,000 passing lines leads the output, and the cut is marked", async () => {
  const tests = `const { test } = require("node:test")
    test("breaks", () => { throw new Error("wrong sum") })
    for (let n = 0; n < 3000; n++) test("passes " + n, () => {})`
  const folder = project({ "a.test.js": tests })
  const named = await check("node a.test.js", folder)
  expect(named.output).toMatch(/^1 failed:\n- breaks \(a.test.js\)\n {2}Error: wrong sum.*output cut.*\(exit 1\)$/s)
  const unnamed = await check("echo wrong sum; seq 30000; false", folder)
  expect(unnamed.output).toMatch(/^wrong sum.*output cut.*30000\n\(exit 1\)$/s)
  expect(Math.max(named.output.length, unnamed.output.length)).toBeLessThanOrEqual(MAX_CHECK_OUTPUT)
})

test("50,000 tests are all read from the output, and many failures are counted", async () => {
  const print = String.raw`{ printf "=== RUN   Test%d\n--- %s: Test%d (0.00s)\n", $1, $1 % 50 ? "PASS" : "FAIL", $1 }`
  const result = await check(String.raw`seq 50000 | awk '${print}'; printf 'FAIL\tapp\t1.0s\n'; false`, project({}))
  expect(result.tests).toHaveLength(50_000)
  expect(result.output).toMatch(/^1000 failed:\n- app > Test50\n.*and \d+ more/s)
  expect(result.output.length).toBeLessThanOrEqual(MAX_CHECK_OUTPUT)
})

test("only an observed command runs as in CI, and its observers are removed", async () => {
  const folder = project({})
  const run = (options = {}) => withVariables({ CI: "" }, () => check('echo "$CI"', folder, options))
  expect([(await run()).output, (await run({ observe: undefined })).output]).toEqual(["true", ""])
  const { output } = await check('ls -d "$(echo "$PYTHONPATH" | cut -d: -f1)"', folder)
  expect([output.endsWith("/python"), existsSync(output)]).toEqual([true, false])
})

test("a command still runs when it cannot be watched", async () => {
  const folder = project({ "a.test.js": 'require("node:test").test("works", () => {})' })
  const result = await withVariables({ TMPDIR: join(folder, "missing") }, () => check("node a.test.js", folder))
  expect([result.passed, result.tests]).toEqual([true, undefined])
})

test("paths may be links, or have spaces and Japanese, the temporary folder's too", async () => {
  const link = join(scratchFolder(), "link")
  symlinkSync(project({ "a.test.js": 'require("node:test").test("works", () => {})' }), link)
  for (const command of ["node --test", "NODE_OPTIONS= node --test"]) {
    const result = await withVariables({ TMPDIR: scratchFolder() }, () => check(command, link))
    expect([listed(result), result.loaded]).toEqual([["passed a.test.js: works"], ["a.test.js"]])
  }
})

test("a time limit is reported as data", async () => {
  const hanging = project({ "a.test.js": 'require("node:test").test("hangs", () => { for (;;); })' })
  const { timedOut, tests } = await check("node --test", hanging, { timeoutMs: 1000 })
  expect([timedOut, tests]).toEqual([true, undefined])
  expect((await check("echo '(stopped after 1s)'; false", project({}))).timedOut).toBeUndefined()
})

test("a command that may not read the observers runs without them", async () => {
  const flag = "$(node --help | grep -oE -m1 -e '--(experimental-)?permission')"
  const result = await check(`node ${flag} --allow-fs-read="$PWD/*" a.js`, project({ "a.js": 'console.log("ran")' }))
  expect([result.passed, result.output]).toEqual([true, expect.stringContaining("ran")])
})
