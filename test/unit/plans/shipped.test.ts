// biome-ignore-all lint/suspicious/noTemplateCurlyInString: plans use this syntax for their inputs
import { expect, test } from "bun:test"
import { memoryApp } from "../../../harness/memory-host.ts"
import { packagePath } from "../../../src/base/paths.ts"
import { readPlan } from "../../../src/plans/files.ts"
import { type Plan, planSchema, resolveInputs, tasksOf } from "../../../src/plans/plan.ts"
import { runTasks } from "../../../src/tools/run-tasks.ts"
import { scratchFolder, scratchRepository } from "../../scratch.ts"
import { FAILED_TURN } from "../engine/careless.ts"
import { drive } from "../engine/drive.ts"

const shipped = (name: string) => readPlan(packagePath("plans", `${name}.yaml`))

const ownReview = planSchema.parse({
  inputs: { base: { default: "HEAD", mergeBase: true }, failOnBlocking: { default: false } },
  agents: [{ id: "report", agent: "momus", prompt: "Review", mustApprove: "${failOnBlocking}" }],
})

/** Runs a plan's tasks on the memory host's read-only agent. */
async function runPlan(plan: Plan, inputs: object, child: (text: string, model: string) => unknown) {
  const prompts: string[] = []
  const host = memoryApp(scratchFolder(), {}, async ({ text, model }) => {
    prompts.push(text)
    return child(text, model.model) as any
  })
  const tasks = tasksOf(plan, { ...inputs }).map((task) => ({ ...task, agent: "reader" }))
  const report = await runTasks({ kind: "spawn", title: "Plan", tasks }, host.call, host.app)
  return { ...drive(host), report, prompts }
}

function reviewers(...reports: string[]) {
  return () => reports.shift()
}

test("a review's base becomes the merge base, and one that git cannot use is refused", async () => {
  const { folder, git } = scratchRepository({ "a.txt": "" })
  const fork = git("rev-parse", "HEAD").trim()
  const commit = (message: string) => git("commit", "--allow-empty", "--message", message)
  git("switch", "--create", "trunk")
  commit("Theirs")
  git("switch", "--orphan", "unrelated")
  commit("Other")
  git("switch", "--create", "topic", fork)
  commit("Ours")
  const baseFor = async (base?: string) => (await resolveInputs(ownReview, base ? { base } : {}, folder)).base
  expect([await baseFor("trunk"), await baseFor(), await baseFor("trunk...")]).toEqual([
    fork,
    git("rev-parse", "HEAD").trim(),
    "trunk...",
  ])
  for (const base of ["mian", "mian..HEAD", "--output=x", "trunk; rm a.txt"])
    await expect(baseFor(base)).rejects.toThrow('Cannot use the input "base". Git knows no commit')
  await expect(baseFor("unrelated")).rejects.toThrow("share no history")
})

test.each([
  [undefined, ["It leaks.\nBLOCK"], "succeeded"],
  ["false", ["It leaks.\nBLOCK"], "succeeded"],
  ["true", ["A small leak.\nAPPROVE"], "succeeded"],
  [true, ["It leaks.\n**BLOCK**"], "unfinished"],
  ["yes", ["No verdict.", "Now one.\nAPPROVE"], "succeeded"],
  ["true", ["None.", "Still none.", "Never."], "unfinished"],
])("with failOnBlocking=%p, a review that says %p has %s", async (failOnBlocking, reports, status) => {
  const { latest } = await runPlan(ownReview, failOnBlocking ? { failOnBlocking } : {}, reviewers(...reports))
  expect(latest().status).toBe(status)
})

test("a blocking verdict is shown, and a resume cannot wear it down", async () => {
  const { report, runs, prompts } = await runPlan(
    ownReview,
    { failOnBlocking: true },
    reviewers("It leaks.\nBLOCK", "APPROVE"),
  )
  expect(report).toMatch(/report did not approve[\s\S]*## report: failed \(verdict\)[\s\S]*It leaks/)
  expect(report).not.toContain('"resume"')
  expect(await runs({ action: "resume" })).toContain("failed (verdict)")
  expect(prompts).toHaveLength(1)
})

test("a switch that is neither on nor off is refused", () => {
  expect(() => tasksOf(ownReview, { failOnBlocking: "ture" })).toThrow('must be true or false, not "ture"')
})

test("a council gives a verdict from the models that answered", async () => {
  const { latest, prompts, report } = await runPlan(
    shipped("council"),
    { question: "Tabs?", models: "a/one, a/two, x/none" },
    (text, model) =>
      model === "a/two" && text.startsWith("Tabs") ? { ...FAILED_TURN, text: "Half a thought" } : "Yes.",
  )
  expect(latest().status).toBe("succeeded")
  expect(prompts.at(-1)).toMatch(/a\/one\nYes.\n\n.*a\/two\n\(no result: failed\)\n\n.*x\/none\n\(no result: failed\)/)
  expect(report).toContain("answers has 3 items: 1 done, 2 failed.")
})

test("a council that nobody answered fails, and asks for no verdict", async () => {
  const { latest, outcome } = await runPlan(
    shipped("council"),
    { question: "Tabs?", models: "a/one, a/two" },
    () => FAILED_TURN,
  )
  expect([latest().status, outcome("answers").status, outcome("verdict").status]).toEqual([
    "unfinished",
    "failed",
    "skipped",
  ])
})
