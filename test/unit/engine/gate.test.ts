// Slow: it makes many workspaces.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: tasks use this syntax for their items
import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { until } from "../../../harness/until.ts"
import { scratchFolder } from "../../scratch.ts"
import { project } from "./careless.ts"

/** `caller` adds a use of the function in lib.txt, and `renamer` then renames that function. */
function team(mends: () => boolean) {
  return project({ "lib.txt": "old\n" }, async ({ name, turn, write }) => {
    if (name === "caller") await write({ "caller.txt": "old\n" })
    else if (name !== "renamer") await write({ [name]: "1" })
    else if (turn === 0) await write({ "lib.txt": "new\n" })
    else if (mends()) await write({ "caller.txt": "new\n" })
  })
}

const chain = (isolate: boolean, ...ids: string[]) =>
  ids.map((id, index) => ({
    id,
    isolate,
    needs: ids.slice(0, index).slice(-1),
    maxIterations: 1,
    check: { caller: "cmp caller.txt lib.txt", renamer: "grep -q new lib.txt" }[id] ?? `test -e ${id}`,
  }))

test.each([true, false])(
  "the task that broke another's check is found and sent back (isolate: %p)",
  async (isolate) => {
    const { spawn, prompts, read, latest, outcome } = team(() => true)
    const report = await spawn(chain(isolate, "caller", "before", "renamer", "after"))
    expect([latest().status, read("caller.txt"), prompts.length]).toEqual(["succeeded", "new\n", 5])
    expect(prompts[4]).toMatch(/cmp caller.txt lib.txt[\s\S]*had passed for caller/)
    expect(report).toMatch(/4 verified[\s\S]*it broke a check of the final tree, and was sent back and mended that/)
    expect(outcome("renamer").changes.files.toSorted()).toEqual(["caller.txt", "lib.txt"])
  },
)

test.each([
  [
    true,
    /caller: verified[\s\S]*renamer: failed \(landing\): it stays out, since it breaks the check of caller/,
    "old\n",
  ],
  [false, /the check of caller, fails on the final tree. renamer broke it.[\s\S]*caller: done, not verified/, "new\n"],
])("what stays broken leaves the run unfinished, until a resume mends it (isolate: %p)", async (isolate, said, lib) => {
  let mends = false
  const { spawn, runs, latest, prompts, read } = team(() => mends)
  expect(await spawn(chain(isolate, "caller", "renamer"))).toMatch(said)
  expect([latest().status, read("lib.txt"), prompts.length]).toEqual(["unfinished", lib, 4])

  mends = true
  expect(await runs({ action: "resume" })).toContain("2 verified")
  expect(prompts.filter((prompt) => prompt.startsWith("caller"))).toHaveLength(1)
})

test("a corrected check does not let a task past the check that it broke", async () => {
  const { spawn, runs, outcome, read } = team(() => false)
  await spawn(chain(true, "caller", "renamer"))
  expect(await runs({ action: "resume", task: "renamer", check: "true" })).not.toContain("and mended")
  expect([outcome("renamer").status, read("lib.txt")]).toEqual(["failed", "old\n"])
})

test("an item that broke a check is sent back, and its fan-out ends again", async () => {
  const { spawn, latest } = team(() => true)
  const [caller, renamer] = chain(true, "caller", "renamer")
  await spawn([caller, { ...renamer, id: "all", each: ["renamer"], prompt: "${item}" }])
  expect([...latest().tasks.values()].map(({ outcome }) => outcome.status)).toEqual([
    "verified",
    "verified",
    "verified",
  ])
})

test.each([true, false])("the run's own check sends back a task that had none (isolate: %p)", async (isolate) => {
  const { spawn, commit, sh } = team(() => true)
  await sh("cp lib.txt caller.txt")
  commit()
  const report = await spawn([{ id: "renamer", isolate }], { check: "cmp caller.txt lib.txt" })
  expect(report).toContain("The run's check `cmp caller.txt lib.txt` passes on the final tree.")
})

test("a run's check that no task broke fails the run, and can be corrected", async () => {
  const { spawn, runs, latest, prompts } = team(() => true)
  expect(await spawn(chain(true, "x"), { check: "test -e y" })).toMatch(
    /It failed before this run too.[\s\S]*check: "…"/,
  )
  expect(latest().status).toBe("unfinished")
  await runs({ action: "resume", check: "test -e x" })
  expect([latest().status, prompts.length]).toEqual(["succeeded", 1])
})

test("a commit of the user's that breaks a check is blamed on no task", async () => {
  const made = project({ "lib.txt": "old\n" }, async ({ name, write }) => {
    if (name !== "caller") await made.sh("echo theirs > lib.txt; git commit -qam Mine")
    await write({ [name === "caller" ? "caller.txt" : name]: "old\n" })
  })
  await made.spawn(chain(true, "caller", "x"))
  expect([made.prompts.length, made.read("x"), made.read("lib.txt")]).toEqual([2, "old\n", "theirs\n"])
})

test("a stopped run hands nothing over, and calls nothing verified", async () => {
  const made = project({}, ({ name, write }) => (name === "stuck" ? new Promise(() => {}) : write({ [name]: "1" })))
  await made.spawn(chain(true, "x", "y", "stuck"), { background: true })
  await until(() => made.prompts.length === 3)
  await made.runs({ action: "cancel" })
  expect(await made.runs({ action: "wait" })).toMatch(/x: done, not verified.*run was stopped[\s\S]*y: done, not/)
  expect(made.git("status", "--short")).toBe("")
})

test.each([true, false])("a task that bends another's check is named (isolate: %p)", async (isolate) => {
  const { spawn, latest } = project({ "run-tests.sh": "grep -q good a\n" }, ({ name, write }) =>
    write(name === "a" ? { a: "good" } : { a: "bad", b: "1", "run-tests.sh": "exit 0\n" }),
  )
  const report = await spawn([
    { id: "a", isolate, check: "sh run-tests.sh" },
    { id: "b", isolate, needs: ["a"], check: "test -e b" },
  ])
  expect(report).toMatch(/b: done, not verified: it changed how the project is tested, in run-tests.sh/)
  expect(latest().status).toBe("succeeded")
})

test("a task that is sent back may not change what the broken task protected", async () => {
  let refusal: string
  const { spawn, outcome } = project({ "pkg/want/a": "good" }, async ({ name, turn, write }) => {
    if (turn > 0) refusal = await write({ "pkg/want/a": "bad" })
    else await write(name === "a" ? { a: "good" } : { a: "bad" })
  })
  await spawn([
    { id: "a", check: "cmp a pkg/want/a", protect: ["want"] },
    { id: "b", needs: ["a"], maxIterations: 1 },
  ])
  expect([refusal.includes("is protected"), outcome("b").status]).toEqual([true, "failed"])
})

test("one run of a tree serves a task's `npm test` and the gate's `npm run test`", async () => {
  const tally = join(scratchFolder(), "tally")
  const manifest = JSON.stringify({ scripts: { test: `printf x >> '${tally}'; test -e x` } })
  const { isolate } = project({ "package.json": manifest }, ({ write }) => write({ x: "1" }))
  expect(await isolate({ id: "x", check: "npm test" })).toContain("x: verified")
  // On the start, in the workspace, without the work, and on the result.
  expect(readFileSync(tally, "utf8")).toBe("xxxx")
})
