// Slow: it makes many workspaces.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: tasks use this syntax for their items
import { describe, expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { memoryApp } from "../../../harness/memory-host.ts"
import { until } from "../../../harness/until.ts"
import { runAsJson } from "../../../src/cli/run-json.ts"
import { runOutline } from "../../../src/engine/report/summary.ts"
import { taskLimits } from "../../../src/hooks/task-limits.ts"
import { unverifiedTasks } from "../../../src/run/result.ts"
import { scratchFolder, writeFiles } from "../../scratch.ts"
import { meeting, project } from "./careless.ts"
import { drive } from "./drive.ts"

const FILES = { "a.txt": "old\n", "test/a.txt": "old\n" }
const fix = ({ write }) => write({ "a.txt": "new\n" })
const CHECK = "grep -q new a.txt"
const saying = (text: string) => ({ outcome: "succeeded", text })

/** A command that notes where each of its runs was. */
function logged(command: string) {
  const log = join(scratchFolder({ log: "" }), "log")
  return { check: `pwd >> '${log}'; ${command}`, places: () => readFileSync(log, "utf8").split("\n").filter(Boolean) }
}

describe("evidence", () => {
  test("for a shared task is gathered in workspaces, and leaves the user's repository as it was", async () => {
    const { spawn, folder, git, outcome } = project(FILES, fix)
    writeFiles(folder, { "draft.txt": "uncommitted" })
    const { check, places } = logged(`test -e draft.txt && ${CHECK}`)
    const objects = git("count-objects")
    await spawn([{ id: "x", check }])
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

  test("is shared by tree and command", async () => {
    const meet = meeting(3)
    const { isolate } = project(FILES, ({ name, write }) => write({ [`${name}.done`]: "1" }).then(meet))
    const { check, places } = logged("ls *.done")
    expect(await isolate(...["x", "y", "z"].map((id) => ({ id, check })))).toContain("3 verified")
    // The starting tree and its second run, then each task's own and its merged tree, of which the last is the final one.
    expect(places().length).toBeLessThanOrEqual(2 + 3 + 3)
  })

  test("is not taken from a sibling's work in the shared checkout", async () => {
    const meet = meeting(2)
    const { spawn, outcome } = project(FILES, async ({ name, write }) => {
      await write({ [name === "real" ? "a.txt" : "other.txt"]: "new\n" })
      await meet()
    })
    await spawn(["real", "idle"].map((id) => ({ id, check: CHECK })))
    expect([outcome("real").status, outcome("idle").evidence.kind]).toEqual(["verified", "none"])
  })

  test("is not claimed for a check that fails in any copy", async () => {
    const { spawn, folder } = project({ ...FILES, ".gitignore": ".env\n" }, fix)
    writeFiles(folder, { ".env": "KEY=1" })
    expect(await spawn([{ id: "x", check: "test -e .env" }])).toMatch(
      /x: done, not verified.*list that in .worktreeinclude/,
    )
  })

  test("is not sought by running a check that leads into the checkout", async () => {
    const { spawn, folder } = project(FILES, fix)
    const { check, places } = logged(`cd '${folder}' && ${CHECK}`)
    expect(await spawn([{ id: "x", check }])).toContain("names the checkout by its path")
    expect(places()).toHaveLength(1)
  })

  test("switched off, costs no run, and the result says so", async () => {
    const { spawn, latest } = project(FILES, fix, { verify: { evidence: false } })
    const { check, places } = logged(CHECK)
    expect(await spawn([{ id: "x", check }])).toContain("there is no evidence: verify.evidence is switched off")
    expect([places().length, latest().status, unverifiedTasks(latest()).length]).toEqual([1, "succeeded", 1])
  })

  test("outside git there is none, and the result says so", async () => {
    const { spawn } = drive(memoryApp(scratchFolder(), {}, async () => "Done."))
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
      for (const said of [json.detail, json.warnings[0], json.ranges[0].to.slice(0, 10)]) expect(text).toContain(said)
    }
  })

  test("a test added to an old file draws no warning", async () => {
    const { isolate } = project(FILES, ({ write }) => write({ "a.txt": "new\n", "test/a.txt": "old\nmore\n" }))
    expect(await isolate({ id: "x", check: CHECK })).not.toContain("Warning")
  })
})

describe("before spending", () => {
  test("the child and the user are told what was already red, and the child can give up", async () => {
    const { isolate, prompts, outcome, git } = project(FILES, async (hands) => {
      await fix(hands)
      return saying("Mine is done.\n<blocked>billing was red before</blocked>")
    })
    const report = await isolate({ id: "x", check: "echo billing is red; false" })
    expect(prompts).toHaveLength(1)
    expect(prompts[0]).toMatch(/<blocked>[\s\S]*already failed:[\s\S]*billing is red/)
    expect(report).toMatch(/x: failed \(blocked\): billing was red before[\s\S]*already failing before this task began/)
    expect(git("show", `${outcome("x").changes.keptBranch}:a.txt`)).toBe("new")
  })

  test("a slow check's news comes with the child's next tool result", async () => {
    let heard: string
    const made = project(FILES, async (hands) => {
      await until(() => made.latest().tasks.get("x").startedRed)
      const result = { sessionID: hands.session.id, reads: [], writes: [], output: "A file." }
      heard = (await taskLimits.afterTool(result as any, made.app)).output
      await fix(hands)
    })
    await made.isolate({ id: "x", check: `${CHECK} || { sleep 2; echo slow and red; false; }` })
    expect(heard).toMatch(/^A file.[\s\S]*slow and red/)
  })

  const manifest = JSON.stringify({ scripts: { test: "node index.js" }, dependencies: { "left-pad": "^1.0.0" } })
  test.each([
    ["no-such-runner test", "no-such-runner is not on PATH"],
    ["npm run tset", 'no script "tset"'],
    ["sleep 2; no-such-runner", "no-such-runner is not on PATH"],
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

  test("a workspace's failed setup is not held against a shared task's check", async () => {
    const { spawn, outcome, prompts } = project(FILES, fix, { worktree: { setup: "no-such-installer" } })
    await spawn([{ id: "x", check: CHECK }])
    expect([outcome("x").status, outcome("x").evidence?.why]).toEqual(["done", "worktree.setup failed"])
    expect(prompts[0]).not.toContain("no-such-installer")
  })

  test("a corrected check judges the work that is there, with no model call, and each item gets its own", async () => {
    const { isolate, runs, prompts } = project(FILES, ({ name, write }) => write({ [name]: "1" }))
    await isolate({ id: "x", each: ["p", "q"], prompt: "${item}", check: "test -e ${item}.txt", maxIterations: 1 })
    expect(await runs({ action: "resume", task: "x", check: "test -e ${item}" })).toContain(": 2 verified ·")
    expect(prompts).toHaveLength(2)
  })

  test("a failure that passes on a second run is flaky, and costs no iteration", async () => {
    const mark = join(scratchFolder(), "failed-once")
    const { isolate, prompts } = project(FILES, fix)
    const report = await isolate({
      id: "x",
      check: `${CHECK} && { test -e '${mark}' || { touch '${mark}'; false; }; }`,
    })
    expect([prompts.length, existsSync(mark)]).toEqual([1, true])
    expect(report).toMatch(/x: verified[\s\S]*Warning: .* is flaky/)
  })

  test("a flaky failure without the change is not taken for a fix", async () => {
    const mark = join(scratchFolder(), "failed-once")
    const { isolate, outcome } = project(FILES, fix)
    await isolate({ id: "x", check: `test -e '${mark}' || { touch '${mark}'; false; }` })
    expect(outcome("x").evidence.kind).toBe("none")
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
