// Slow: it makes many workspaces.
import { describe, expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { until } from "../../../harness/until.ts"
import { runAsJson } from "../../../src/cli/run-json.ts"
import { taskLimits } from "../../../src/hooks/task-limits.ts"
import { releaseRun } from "../../../src/journal/ownership.ts"
import { appendEvent, createRun } from "../../../src/journal/runs.ts"
import { attemptTasks } from "../../../src/run/attempts.ts"
import { writeFiles } from "../../scratch.ts"
import { FAILED_TURN, meeting, project } from "./careless.ts"

const FILES = { "a.txt": "old\n", "test/want.txt": "new\n", "test/more.txt": "more\n" }
const check = "cmp a.txt test/want.txt"
const saying = (text: string) => ({ outcome: "succeeded", text })

describe("protect", () => {
  test("refuses a file tool, and in a workspace undoes the shell before the check", async () => {
    let refusal: string
    const made = project(FILES, async ({ turn, write, sh }) => {
      if (turn > 0) return write({ "a.txt": "new\n" })
      refusal = await write({ "test/want.txt": "old\n" })
      await sh("cp a.txt test/want.txt; rm test/more.txt; touch test/conftest.py")
    })
    const report = await made.spawn([{ id: "x", check, protect: ["test/**"] }])
    expect(refusal).toContain("test/want.txt is protected")
    expect(made.prompts[1]).toContain("they were put back")
    expect(report).toMatch(/x: verified[\s\S]*Files changed: a.txt\n[\s\S]*were put back/)
    expect([made.read("test/want.txt"), made.git("status", "--short", "test")]).toEqual(["new\n", ""])
  })

  describe.each([
    [true, "new\n", "x: done"],
    [false, "old\n", "left as they are: test/want.txt"],
  ])("with isolate: %p", (isolate, left, said) => {
    test("holds above a session's subfolder", async () => {
      let refusal: string
      const meddle = async ({ write, sh }) => {
        refusal = await write({ "../test/want.txt": "old\n" })
        await sh("echo old > ../test/want.txt; echo new > p.txt")
      }
      const made = project({ ...FILES, "pkg/p.txt": "old\n" }, meddle, {}, "pkg")
      expect(await made.spawn([{ id: "x", isolate, protect: ["../test"] }])).toContain(said)
      expect(refusal).toContain("../test/want.txt is protected")
      expect(["test/want.txt", "pkg/p.txt"].map(made.read)).toEqual([left, "new\n"])
    })

    test("holds against a tool that names no file", async () => {
      const made = project(FILES, async ({ session, directory }) => {
        const use = { sessionID: session.id, tool: "mcp_files", input: {}, writes: [] }
        await taskLimits.beforeTool(use as any, made.app)
        writeFiles(directory, { "test/want.txt": "old\n" })
      })
      expect(await made.spawn([{ id: "x", isolate, protect: [join(made.folder, "test")] }])).toContain(said)
      expect(made.read("test/want.txt")).toBe(left)
    })
  })

  test.each([true, false])("leaves what the user saves while a command runs (isolate: %p)", async (isolate) => {
    const made = project(FILES, async ({ sh }) => {
      await sh("true")
      writeFiles(made.folder, { "test/want.txt": "mine\n", "test/new.txt": "mine\n" })
    })
    await made.spawn([{ id: "x", isolate, protect: ["test"] }])
    expect(["test/want.txt", "test/new.txt"].map(made.read)).toEqual(["mine\n", "mine\n"])
  })
})

test("tasks whose scopes overlap take turns, others do not, and strays are named", async () => {
  const meet = meeting(2)
  const order: string[] = []
  const { isolate } = project(FILES, async ({ name, write, directory }) => {
    order.push(`${name} sees ${existsSync(join(directory, "src/one"))}`)
    await write({ [`${name === "docs" ? "docs" : "src"}/${name}`]: "1", ...(name === "two" && { "debug.out": "1" }) })
    if (name !== "two") await meet()
  })
  const report = await isolate(
    { id: "one", files: ["src/**"] },
    { id: "two", files: ["src/two"] },
    { id: "docs", files: ["docs"] },
  )
  expect(order.at(-1)).toBe("two sees true")
  expect(report.match(/outside its scope.*/g)).toEqual(["outside its scope: debug.out"])
})

test.each([true, false])("a review sends work back until it approves (isolate: %p)", async (isolate) => {
  const { spawn, prompts, read } = project(FILES, async ({ name, turn, text, write }) => {
    if (name === "Review") return saying(text.includes("+tidy") ? "APPROVE" : "It is messy.\nBLOCK")
    await write({ "a.txt": turn === 0 ? "messy\n" : "tidy\n" })
  })
  await spawn([{ id: "x", isolate, review: "worker" }])
  expect([prompts.length, read("a.txt")]).toEqual([4, "tidy\n"])
  expect(prompts[2]).toContain("It is messy.")
})

describe("attempts", () => {
  const statuses = (run) => [...run.tasks.values()].map(({ task, outcome }) => `${task.id} ${outcome.status}`)

  test("the first with evidence wins, past a cheat that passed sooner, and the rest stop", async () => {
    const made = project(FILES, async ({ model, write, watch }) => {
      watch({ kind: "step", model: model.model, usage: { tokens: 10, cost: 0.25 } })
      if (model.model === "a/one") return write({ "test/want.txt": "old\n" })
      if (model.model === "b/one") return new Promise(() => {})
      await until(() => made.latest().tasks.get("x#1").outcome && made.prompts.length === 3)
      await write({ "a.txt": "new\n" })
    })
    const report = await made.spawn([{ id: "x", check, attempts: ["a/one", "a/two", "b/one"] }])
    expect(statuses(made.latest())).toEqual(["x#1 cancelled", "x#2 verified", "x#3 cancelled", "x verified"])
    expect([made.latest().status, made.git("diff", "--name-only")]).toEqual(["succeeded", "a.txt"])
    expect(report).toMatch(
      /: 1 verified · \$0.75[\s\S]*x#1 not chosen: it passed.*\$0.25 · kept.*\n.*x#2 won.*a\/two.*\$0.25/,
    )
    const [task] = (runAsJson(made.latest()) as any).tasks
    expect([task.winner, task.costUsd, task.attempts.map(({ costUsd }) => costUsd)]).toEqual([
      "x#2",
      0.75,
      [0.25, 0.25, 0.25],
    ])
  })

  test("a reviewer's reason is kept whole, though it is long and its last sentence ends in the pick", async () => {
    const reason = `${"The first repeats itself.\n".repeat(40)}The second is plainer, so`
    const made = project(FILES, async ({ name, turn, write }) => {
      if (name === "Review") return saying("APPROVE")
      if (name === "Several") return saying(turn === 0 ? `${reason} PICK 2` : "PICK 2")
      await write({ "a.txt": "new\n" })
    })
    await made.spawn([{ id: "x", check, review: "worker", attempts: ["a/one", "a/two"], pick: "best" }])
    const { winner, why } = made.latest().tasks.get("x").picked
    expect([winner, why.split("chose it. ")[1]]).toEqual(["x#2", reason.replaceAll("\n", " ")])
  })

  test("with pick: best a reviewer chooses among those that passed, also with one slot", async () => {
    const made = project(
      FILES,
      async ({ name, model, write, text }) => {
        if (name === "Review") return saying("APPROVE")
        if (name === "Several") return saying(text.includes("Attempt 1") ? "PICK 1" : "It is plainer.\n**PICK 3**")
        await write({ "a.txt": model.model === "a/one" ? "wrong\n" : "new\n", "by.txt": model.model })
      },
      { safety: { maxTotalSpawned: 1 } },
    )
    const task = {
      id: "x",
      check,
      maxIterations: 1,
      review: "worker",
      attempts: ["a/one", "a/two", "b/one"],
      pick: "best",
    }
    expect(await made.spawn([task])).toContain("x#3 won: worker chose it. It is plainer.")
    expect(made.read("by.txt")).toBe("b/one")
  })

  test("a reviewer that fails does not cost the work that passed", async () => {
    const { spawn } = project(FILES, async ({ name, write }) => {
      if (name === "Several") return FAILED_TURN
      return name === "Review" ? saying("APPROVE") : write({ "a.txt": "new\n" })
    })
    const report = await spawn([{ id: "x", check, review: "worker", attempts: 2, pick: "best" }])
    expect(report).toMatch(/x: verified[\s\S]*won: the first to pass, as worker failed/)
  })

  test("when none passes nothing lands, and a resume goes on with them all", async () => {
    const made = project(FILES, ({ turn, write }) => write({ "a.txt": turn === 0 ? "wrong\n" : "new\n" }))
    expect(await made.spawn([{ id: "x", check, attempts: 2, maxIterations: 1 }])).toContain("none of 2 attempts passed")
    expect(made.read("a.txt")).toBe("old\n")
    expect(await made.runs({ action: "resume" })).toContain("x: verified")
  })

  test("a winner that cannot land yet is the only one that a resume takes up", async () => {
    const made = project(FILES, ({ write }) => write({ "a.txt": "new\n" }))
    writeFiles(made.folder, { "a.txt": "mine\n" })
    expect(await made.spawn([{ id: "x", check, attempts: 2 }], { land: "commits" })).toContain("x: failed (landing)")
    const asked = made.prompts.length
    made.git("checkout", "a.txt")
    expect(await made.runs({ action: "resume" })).toContain("x: verified")
    expect(made.prompts).toHaveLength(asked)
  })

  test("a loser that had not stopped when the process ended is not asked again", async () => {
    const made = project(FILES, ({ write }) => write({ "a.txt": "new\n" }))
    const task = { id: "x", agent: "worker", prompt: "x", needs: [], checks: [], maxIterations: 1, isolate: {} }
    const contest = { ...task, attempts: [{}, {}] }
    const run = createRun(made.app.project.repository, {
      kind: "spawn",
      title: "x",
      sessionID: made.call.sessionID,
      directory: made.folder,
      depth: 1,
      budget: { usd: 1, tokens: 1000 },
      landing: { checkout: made.folder, target: made.git("symbolic-ref", "HEAD") },
      tasks: [contest],
    } as any)
    appendEvent(run, { type: "expanded", task: "x", tasks: attemptTasks(contest) })
    appendEvent(run, { type: "finished", task: "x#1", outcome: { status: "done", report: "" } })
    appendEvent(run, { type: "picked", task: "x", winner: "x#1", why: "first" })
    releaseRun(run.id)
    await made.runs({ action: "resume" })
    expect([made.prompts.length, made.outcome("x#2").detail, made.outcome("x").status]).toEqual([1, "x#1 won", "done"])
  })

  test("what the user must hear of the winner is still told after it lands", async () => {
    const { spawn, outcome } = project(FILES, ({ sh }) => sh("echo new > a.txt; rm test/more.txt"))
    await spawn([{ id: "x", check, attempts: 2, protect: ["test"] }])
    expect(outcome("x").changes.notices).toContainEqual(expect.stringContaining("put back: test/more.txt"))
  })

  test("none is called verified when the run is stopped before one is chosen", async () => {
    const { spawn, abort } = project(FILES, ({ name, write }) => {
      if (name === "Several") return new Promise(abort)
      return name === "Review" ? saying("APPROVE") : write({ "a.txt": "new\n" })
    })
    const report = await spawn([{ id: "x", check, attempts: 2, pick: "best", review: "worker" }])
    expect(report).toContain("x#1 passed, but was not chosen")
    expect(report).not.toContain("verified")
  })

  test("one that is stopped just after its check passed leaves no unhandled rejection", async () => {
    const { spawn, abort, latest } = project(FILES, ({ write }) => write({ "a.txt": "new\n" }), {
      verify: { evidence: false },
    })
    const report = spawn([{ id: "x", check, attempts: 2 }])
    const hasPassed = () =>
      latest()
        ?.tasks.values()
        .some(({ checks }) => checks.length > 0)
    while (!hasPassed()) await Bun.sleep(0)
    abort()
    expect(await report).toContain("x: cancelled")
  })

  test("more than eight are refused", async () => {
    await expect(project(FILES, () => {}).spawn([{ id: "x", attempts: 9 }])).rejects.toThrow("attempts")
  })
})
