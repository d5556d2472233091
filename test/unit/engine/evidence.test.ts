// Slow: it makes many workspaces.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: tasks use this syntax for their items
import { describe, expect, test } from "bun:test"
import { existsSync, rmSync } from "node:fs"
import { join } from "node:path"
import { runAsJson } from "../../../src/cli/run-json.ts"
import { runOutline } from "../../../src/engine/report/summary.ts"
import { unverifiedTasks } from "../../../src/run/result.ts"
import { scratchFolder, writeFiles } from "../../scratch.ts"
import { project } from "./careless.ts"
import { logged } from "./logged.ts"

const FILES = { "a.txt": "old\n", "test/a.txt": "old\n", "test/a.js": "old()\n" }
const fix = ({ write }) => write({ "a.txt": "new\n" })
const CHECK = "grep -q new a.txt"
const saying = (text: string) => ({ outcome: "succeeded", text })

describe("evidence", () => {
  test("for a task in place is gathered in workspaces, and leaves the user's repository as it was", async () => {
    const { spawn, folder, git, outcome } = project(FILES, fix)
    writeFiles(folder, { "draft.txt": "uncommitted" })
    const { check, places } = logged(`test -e draft.txt && ${CHECK}`)
    const objects = git("count-objects")
    await spawn([{ id: "x", check, isolate: false }])
    expect(outcome("x")).toMatchObject({
      status: "verified",
      evidence: { kind: "fixed" },
      changes: { files: ["a.txt"] },
    })
    expect([places().filter((place) => place === folder).length, git("count-objects")]).toEqual([1, objects])
  })

  test.each([".env.test", "config/database.yml"])("never comes from spoiling %s", async (file) => {
    const { isolate, outcome } = project({ [file]: "DB=test\n" }, ({ write }) => write({ [file]: "DB=test\nWAIT=9\n" }))
    const emptied = join(scratchFolder(), "development")
    await isolate({ id: "x", check: `grep -q DB=test ${file} || touch '${emptied}'` })
    expect([outcome("x").status, existsSync(emptied)]).toEqual(["done", false])
  })

  test("is not taken from a sibling's work in the checkout", async () => {
    const { spawn, outcome } = project(FILES, ({ name, write }) =>
      write({ [name === "real" ? "a.txt" : "other.txt"]: "new\n" }),
    )
    const task = { check: CHECK, isolate: false }
    await spawn([
      { ...task, id: "real" },
      { ...task, id: "idle", needs: ["real"] },
    ])
    expect([outcome("real").status, outcome("idle").evidence.kind]).toEqual(["verified", "none"])
  })

  test("is not claimed for a check that fails in any copy", async () => {
    const { spawn, folder } = project({ ...FILES, ".gitignore": ".env\n" }, fix)
    writeFiles(folder, { ".env": "KEY=1" })
    expect(await spawn([{ id: "x", check: "test -e .env", isolate: false }])).toMatch(
      /x: done, not verified.*list that in .worktreeinclude/,
    )
  })

  test("is not sought by running a check that leads into the checkout", async () => {
    const { spawn, folder } = project(FILES, fix)
    const { check, places } = logged(`cd '${folder}' && ${CHECK}`)
    expect(await spawn([{ id: "x", check, isolate: false }])).toContain("names the checkout by its path")
    expect(places()).toHaveLength(1)
  })

  test("switched off, costs no run, and the result says so", async () => {
    const { spawn, latest } = project(FILES, fix, { verify: { evidence: false } })
    const { check, places } = logged(CHECK)
    expect(await spawn([{ id: "x", check, isolate: false }])).toContain(
      "there is no evidence: verify.evidence is switched off",
    )
    expect([places().length, latest().status, unverifiedTasks(latest()).length]).toEqual([1, "succeeded", 1])
  })

  test("outside git there is none, and the result says so", async () => {
    const { spawn, folder } = project(FILES, fix)
    rmSync(join(folder, ".git"), { recursive: true })
    expect(await spawn([{ id: "x", check: "true" }])).toContain("no evidence: the folder is not in a git repository")
  })

  test("is gathered for a loop", async () => {
    const { loop } = project(FILES, (hands) => fix(hands).then(() => saying("<promise>DONE</promise>")))
    expect(await loop({ check: CHECK })).toMatch(/loop: verified[\s\S]*Evidence: fixed/)
  })

  test("the report, the outline and JSON tell the same", async () => {
    const { isolate, latest } = project(FILES, ({ write }) => write({ "test/a.txt": "new\n" }))
    const report = await isolate({ id: "x", check: "grep -q new test/a.txt" })
    const json = (runAsJson(latest()) as any).tasks[0]
    expect(json).toMatchObject({ status: "done", evidence: "own-tests", commands: ["grep -q new test/a.txt"] })
    for (const text of [report, runOutline(latest())]) {
      for (const said of [json.detail, json.warnings[0]]) expect(text).toContain(said)
    }
  })

  test("a test added to an old file draws no warning", async () => {
    const { isolate } = project(FILES, ({ write }) => write({ "a.txt": "new\n", "test/a.js": "old()\nmore()\n" }))
    expect(await isolate({ id: "x", check: CHECK })).not.toContain("Warning")
  })
})

describe("a check that fails", () => {
  test("without the work too is shown as such to the child and the user, and the child can give up", async () => {
    const { isolate, runs, prompts, read } = project(FILES, async (hands) => {
      await fix(hands)
      return hands.turn > 0 && saying("Mine is done.\n<blocked>billing was red before</blocked>")
    })
    const report = await isolate({ id: "x", check: "echo billing is red; false" })
    expect(prompts).toHaveLength(2)
    expect(prompts[1]).toMatch(/billing is red[\s\S]*in the same way without your work[\s\S]*<blocked>/)
    expect(report).toMatch(/x: failed \(blocked\): billing was red before[\s\S]*fails without its work too/)
    expect(read("a.txt")).toBe("old\n")
    await runs({ action: "apply", task: "x" })
    expect(read("a.txt")).toBe("new\n")
  })

  test("tells the child its own failures from the old ones, by name", async () => {
    const tests = `const { test } = require("node:test")
test("billing", () => { throw new Error("no database") })
test("sums", () => require("../sums.js"))`
    const { isolate, prompts } = project({ "test/a.js": tests, "sums.js": "" }, ({ write }) =>
      write({ "sums.js": "throw 1" }),
    )
    await isolate({ id: "x", check: "node test/a.js", maxIterations: 2 })
    expect(prompts[1]).toContain('Now failing: "sums". Already failing: "billing".')
  })

  const manifest = JSON.stringify({ scripts: { test: "node index.js" }, dependencies: { "left-pad": "^1.0.0" } })
  test.each([
    ["no-such-runner test", "no-such-runner is not on PATH"],
    ["npm run tset", 'no script "tset"'],
    ["node index.js", "left-pad is declared but not installed"],
  ])("`%s` stops the task, and a resume takes a corrected check", async (check, advice) => {
    const made = project({ ...FILES, "package.json": manifest, "index.js": 'require("left-pad")' }, fix)
    const report = await made.isolate({ id: "x", check })
    expect(report).toMatch(new RegExp(`task: "x", check: "…"[\\s\\S]*failed \\(environment\\).*${advice}`))
    expect(await made.runs({ action: "resume", check: CHECK })).toContain(`x: verified by \`${CHECK}\``)
  })

  test.each([
    ["a file that the task is to write", "./build.sh", "x"],
    ["a module of the project's own", "node -e \"require('./new.js')\"", "x"],
    ["a program that the task is to install", "no-such-runner", "x: install no-such-runner"],
    ["a function that the project's script lacks", "sh run.sh", "x"],
    ["a function that the task is to implement", "slugify a", "x: implement slugify"],
    ["the script of tests that the task is to write", "npm test", "x: write unit tests"],
  ])("%s is no fault of the environment", async (_what, check, prompt) => {
    const { isolate, outcome } = project({ ...FILES, "run.sh": "slugify a", "package.json": "{}" }, fix)
    await isolate({ id: "x", prompt, check, maxIterations: 1 })
    expect(outcome("x").cause).toBe("check")
  })

  test("a workspace's failed setup is not held against the check of a task in place", async () => {
    const { spawn, outcome, prompts } = project(FILES, fix, { worktree: { setup: "no-such-installer" } })
    await spawn([{ id: "x", check: CHECK, isolate: false }])
    expect([outcome("x").status, outcome("x").evidence?.why]).toEqual(["done", "worktree.setup failed"])
    expect(prompts[0]).not.toContain("no-such-installer")
  })

  test("a corrected check judges the work that is there, with no model call, and each item gets its own", async () => {
    const { isolate, runs, prompts } = project(FILES, ({ name, write }) => write({ [name]: "1" }))
    await isolate({ id: "x", each: ["p", "q"], prompt: "${item}", check: "test -e ${item}.txt", maxIterations: 1 })
    expect(await runs({ action: "resume", task: "x", check: "test -e ${item}" })).toContain(": 2 verified ·")
    expect(prompts).toHaveLength(2)
  })

  test("and then passes is flaky: it costs no iteration, and its failure without the change shows no fix", async () => {
    const mark = join(scratchFolder(), "passes-next")
    const { isolate, prompts } = project(FILES, fix)
    const report = await isolate({ id: "x", check: `rm '${mark}' || { touch '${mark}'; false; }` })
    expect(prompts).toHaveLength(1)
    expect(report).toMatch(/x: done, not verified[\s\S]*Warning: .* is flaky/)
  })

  test("a mistyped glob is not answered with a resume", async () => {
    const report = await project(FILES, fix).spawn([
      { id: "x", each: "scr/*.txt" },
      { id: "y", needs: ["x"] },
    ])
    expect(report).toContain("start that again with it corrected")
    expect(report).not.toContain('action: "resume"')
  })
})
