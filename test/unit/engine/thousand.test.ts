// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is the placeholder of a fan-out

import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { memoryApp } from "../../../harness/memory-host.ts"
import { until } from "../../../harness/until.ts"
import { runAsJson } from "../../../src/cli/run-json.ts"
import { chatSummary } from "../../../src/engine/report/chat.ts"
import { WHOLE } from "../../../src/engine/report/overview.ts"
import { runOutline } from "../../../src/engine/report/summary.ts"
import { followRun } from "../../../src/journal/follow.ts"
import { readRun } from "../../../src/journal/runs.ts"
import { scratchFolder } from "../../scratch.ts"
import { project } from "./careless.ts"
import { drive } from "./drive.ts"

const names = (count: number) => Array.from({ length: count }, (_, index) => `file${index}.js`)
const refusal = (message: string, status = 400) => ({ outcome: "failed", text: "", error: { message, status } })
const fix = (count: number) => ({ id: "fix", each: names(count), prompt: "${item}" })

/** Answers for the item with this number in its name. `ended` waits until so many items have. */
type Child = (index: number, ended: (count: number) => Promise<unknown>) => unknown

function fanOut(child: Child, settings = {}) {
  const asked: number[] = []
  const indexes = new Map<string, number>()
  const host = memoryApp(scratchFolder(), settings, async ({ text, session }) => {
    const index = indexes.get(session.id) ?? Number(/^file(\d+)/.exec(text)?.[1] ?? -1)
    indexes.set(session.id, index)
    asked.push(index)
    return (await child(index, ended)) as any
  })
  const tools = drive(host, "reader")
  const ended = (count: number) =>
    until(() => [...tools.latest().tasks.values()].filter(({ outcome }) => outcome).length >= count)
  return { ...tools, asked }
}

test("a thousand items whose first fail alike are stopped, and a resume goes through all the same", async () => {
  const { spawn, runs, asked, latest, outcome } = fanOut((index) =>
    index < 40 ? refusal(`Cannot read file${index}.js (request r${index * 7})`) : "Fixed.",
  )
  const report = await spawn([fix(1000), { id: "sum", needs: ["fix"] }])
  expect(asked.length).toBeLessThan(30)
  expect(report.split("\n")[1]).toMatch(
    /^fix has 1000 items: \d+ failed, \d+ cancelled. Stopped early: the first 5 items failed the same way.$/,
  )
  expect(report.split("\n")[2]).toMatch(/items of fix failed \(model\), namely file0.js, file1.js.*HTTP 400/)
  expect(report).toMatch(/fix stopped early.*action: "resume"/)
  expect(chatSummary(latest())).toMatchObject({ level: "warning", text: expect.stringContaining("Stopped early") })
  expect(outcome("sum").status).toBe("skipped")

  expect(await runs({ action: "resume" })).toContain("fix has 1000 items: 40 failed, 960 done.\n")
})

test.each<[string, Child]>([
  ["one succeeded", (index, ended) => (index === 5 ? "Fixed." : ended(1).then(() => refusal("No")))],
  ["they fail in different ways", (index) => refusal("No", index % 2 ? 400 : 404)],
  ["the first is slow and then succeeds", (index, ended) => (index ? refusal("No") : ended(19).then(() => "Ok"))],
])("a fan-out goes on when %s", async (_why, child) => {
  const { spawn, asked } = fanOut(child)
  expect(await spawn([fix(20)])).not.toContain("Stopped early")
  expect(asked).toHaveLength(20)
})

test("a first item that hangs does not let the rest be spent, and is stopped with them", async () => {
  const { spawn, asked, outcome } = fanOut((index) =>
    index ? `<blocked>Reason ${"x".repeat(index)}</blocked>` : new Promise(() => {}),
  )
  expect(await spawn([fix(200)])).toContain("the first 20 items failed the same way")
  expect([asked.length < 50, outcome("fix[1]").status]).toEqual([true, "cancelled"])
})

test("items that have all begun are left to finish", async () => {
  const { spawn } = fanOut((index, ended) => (index < 5 ? refusal("No") : ended(5).then(() => "Fixed.")))
  expect(await spawn([fix(6)])).toContain("fix has 6 items: 5 failed, 1 done.\n")
})

test("a corrected check is on trial again, and the right one lands every item", async () => {
  const { isolate, runs, prompts, git } = project({ "a.txt": "" }, ({ write, name }) => write({ [name]: "1" }), {
    safety: { maxTotalSpawned: 1 },
    verify: { evidence: false },
  })
  const report = await isolate({ ...fix(8), check: "grep 2 ${item}", maxIterations: 1 })
  expect(report).toContain("gave up after 1 iteration. Failed: grep 2 ${item}\n")
  expect(report).toContain('task: "fix", check: "…" }), with ${item} for the item')
  expect(prompts.length).toBeLessThan(8)
  expect(await runs({ action: "resume", task: "fix", check: "grep 3 ${item}" })).toContain("Stopped early")
  expect(await runs({ action: "resume", task: "fix", check: "grep 1 ${item}" })).toContain("fix has 8 items: 8 done")
  expect(git("ls-files", "--others").split("\n")).toHaveLength(8)
})

test("every view of a thousand items leads with the failures by cause, is bounded, and leads to the rest", async () => {
  const { spawn, latest } = fanOut((index) => {
    if (index < 0) return "The summary."
    return index % 10 === 3 ? refusal("Too long") : index === 998 ? "" : `Fixed ${index}. ${"Detail. ".repeat(100)}`
  })
  const report = await spawn([fix(1000), { id: "other" }])
  const run = latest()
  for (const [text, limit] of [
    [report, 30_000],
    [runOutline(run), 8000],
    [chatSummary(run).text, 1000],
  ] as const) {
    expect(text.length).toBeLessThan(limit)
    expect(text.split("\n").slice(1, 4)).toEqual([
      "fix has 1000 items: 899 done, 101 failed.",
      expect.stringMatching(
        /^100 items of fix failed \(model\), namely file3.js, file13.js, .* more: HTTP 400: Too long$/,
      ),
      "1 item of fix failed (empty), namely file998.js: the child ended its turn with no answer",
    ])
  }
  expect(report).toMatch(/## fix\[999\]: failed[\s\S]*The summary\./)
  const whole = readFileSync(/tasks left out. The whole text is in (.*)\]/.exec(report)[1], "utf8")
  expect([whole.match(/^## /gm).length, whole.includes("file993.js: HTTP 400")]).toEqual([1002, true])
  expect(runOutline(run, WHOLE)).toContain("fix[1000]: done")
  expect((runAsJson(run) as any).failures[1]).toEqual({
    each: "fix",
    cause: "empty",
    reason: "the child ended its turn with no answer",
    tasks: [{ id: "fix[999]", item: "file998.js" }],
  })
})

test("a follower that reads each event once sees what a fresh read does", async () => {
  let follow: ReturnType<typeof followRun>
  const { spawn, latest } = fanOut(() => {
    follow ??= followRun(latest().id)
    expect(follow().status).toBe("running")
    return "Fixed."
  })
  expect(await spawn([fix(12)])).toContain(": 12 done ·")
  expect(follow()).toEqual(readRun(latest().id))
})
