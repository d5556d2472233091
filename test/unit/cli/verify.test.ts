// Slow: it runs real tests in workspaces.
import { expect, test } from "bun:test"
import { join } from "node:path"
import { findProject } from "../../../src/base/project.ts"
import { progressLine } from "../../../src/engine/report/summary.ts"
import { listRuns } from "../../../src/journal/runs.ts"
import { scratchFolder, scratchRepository, writeFiles } from "../../scratch.ts"

const CLI = join(import.meta.dir, "../../../src/cli/main.ts")
const testOf = (name: string, body: string) =>
  `require("node:test")(${JSON.stringify(name)}, () => require("assert")(${body}))\n`
const FILES = {
  "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
  "lib.js": "exports.a = 1\nexports.b = 0\n",
  "a.test.js": testOf("a is <one> @everyone", 'require("./lib.js").a === 1'),
  "b.test.js": testOf("b is two", 'require("./lib.js").b === 2'),
  "c.test.js": testOf("c is red", "false"),
}

async function verify(cwd: string, ...args: string[]) {
  const child = Bun.spawn([process.execPath, CLI, "verify", "--no-review", ...args], {
    cwd,
    env: process.env,
    stderr: "pipe",
  })
  const [out, errors, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited])
  return { out, errors, code }
}

test("it judges commits and uncommitted work against the merge base, and touches nothing", async () => {
  const { folder, git } = scratchRepository(FILES)
  git("switch", "-c", "work")
  writeFiles(folder, { "lib.js": "exports.a = 1\nexports.b = 2\n" })
  git("commit", "-am", "Mend b")
  const good = await verify(folder)
  expect(good.out).toMatch(
    /^Against main.*: passed\n.*1 test now passes, 1 still passes, 1 was already failing.*"b is two"/,
  )
  expect([good.code, good.errors.includes("Comparing with main")]).toEqual([0, true])

  writeFiles(folder, { "lib.js": "exports.b = 2\n", "draft.txt": "mine" })
  const state = () => [git("status", "--porcelain"), git("for-each-ref"), git("count-objects")]
  const before = state()
  const bad = await verify(folder, "--json")
  expect([bad.code, state()]).toEqual([1, before])
  expect(JSON.parse(bad.out)).toMatchObject({
    verdict: "failed",
    base: "main",
    gate: [{ tests: { nowFailing: { names: ["a is <one> @everyone"] } } }],
  })
  const [summary] = (await verify(folder, "--markdown")).out.split("###")
  expect([summary.startsWith("## Against main"), /<one>|@everyone/.test(summary)]).toEqual([true, false])
})

test("it exits with 0 when nothing differs, and with 2 when it cannot judge", async () => {
  const { folder } = scratchRepository({ "a.txt": "1" })
  expect(await verify(folder)).toMatchObject({ code: 0, out: expect.stringContaining("Nothing differs from main") })
  writeFiles(folder, { "a.txt": "2" })
  expect(await verify(folder)).toMatchObject({ code: 2, out: expect.stringContaining("declares no tests") })
  const inChat = listRuns(findProject(folder).repository).map(progressLine).toArray()
  expect(inChat).toEqual(["not judged · $0.00", "no fault found · $0.00"])
  expect(await verify(folder, "--base", "nowhere")).toMatchObject({
    code: 2,
    errors: expect.stringContaining('no commit "nowhere"'),
  })
  expect(await verify(scratchFolder())).toMatchObject({
    code: 2,
    errors: expect.stringContaining("not in a git repository"),
  })
  expect((await verify(folder, "--bsae", "main")).code).toBe(2)
})

test("it names the uncommitted files that it went without", async () => {
  const { folder } = scratchRepository({ "credentials.json": "1" })
  writeFiles(folder, { "credentials.json": "2" })
  expect((await verify(folder)).out).toContain("went without the uncommitted content of credentials.json")
})
