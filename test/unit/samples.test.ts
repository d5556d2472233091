// biome-ignore-all lint/suspicious/noTemplateCurlyInString: plans use this syntax for their inputs
// Release 0.1.0 wrote these samples, and every later one must open them. Add new ones; never change these.
import { Database } from "bun:sqlite"
import { afterAll, beforeAll, describe, expect, test } from "bun:test"
import { cpSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { configFolder, dataFolder, packagePath } from "../../src/base/paths.ts"
import { findProject } from "../../src/base/project.ts"
import { loadSettings } from "../../src/config/load.ts"
import { listLedgers, readLedger } from "../../src/context/ledgers.ts"
import { runOutline } from "../../src/engine/report/summary.ts"
import { features } from "../../src/features/all.ts"
import { configWarnings } from "../../src/features/config-warnings.ts"
import { cliSessions, orderResults, orders } from "../../src/headless/mailbox.ts"
import { journal } from "../../src/journal/database.ts"
import { records } from "../../src/journal/records.ts"
import { listRuns, requestsOf } from "../../src/journal/runs.ts"
import { publishedProfiles } from "../../src/journal/terminals.ts"
import { readPlan } from "../../src/plans/files.ts"
import { tasksOf } from "../../src/plans/plan.ts"
import { storedPersonas } from "../../src/prompt/personas.ts"
import { openTodos } from "../../src/prompt/todos.ts"
import { allHealth } from "../../src/routing/health.ts"
import { parkedWork } from "../../src/routing/parking.ts"
import { describeReceipt, receiptsOf } from "../../src/routing/receipts.ts"
import { choicesOf } from "../../src/routing/session-choices.ts"
import { recordingAt } from "../../src/trace/switches.ts"
import { scratchFolder, writeFiles } from "../scratch.ts"

const sample = (name: string) => packagePath("test", "samples", name)

describe("a version 1 journal", () => {
  const root = "/home/user/project"
  const runs = () => [...listRuns(`${root}/.git`)]
  const usual = process.env.XDG_DATA_HOME

  afterAll(() => {
    process.env.XDG_DATA_HOME = usual
  })
  beforeAll(() => {
    process.env.XDG_DATA_HOME = scratchFolder()
    writeFiles(dataFolder(), { "journal.sqlite": "" })
    using db = new Database(dataFolder("journal.sqlite"))
    db.run(readFileSync(sample("journal-v1.sql"), "utf8"))
  })

  test("gives a run that fanned out, landed and was resumed", () => {
    expect(journal().problem).toBeUndefined()
    const [, run] = runs()
    expect(runOutline(run)).toMatch(/succeeded[\s\S]*write\[1\]: verified[\s\S]*flaky: done/)
    const { list, write, flaky, "write[1]": item } = Object.fromEntries(run.tasks)
    expect([list.outcome.result, write.items, flaky.report]).toEqual([["一"], ["write[1]"], "Finished."])
    expect(item).toMatchObject({
      briefed: item.sessionID,
      routes: [{ model: { model: "a/one" } }],
      workspace: { checkout: root, target: "refs/heads/main" },
      checks: [{ passed: true }, { name: "ls 日本語.txt (after the merge)" }],
      outcome: { changes: { files: ["日本語.txt"], landed: item.advancing } },
    })
  })

  test("gives an interrupted run as it stood", () => {
    const [run] = runs()
    expect(run).toMatchObject({ status: "interrupted", spent: { tokens: 220, cost: 0.5 }, budget: { usd: 5 } })
    expect(Object.fromEntries(run.tasks)).toMatchObject({
      near: { spans: [{ phase: "working" }], baseline: expect.any(String), heldBy: "permission for read" },
      far: { job: { id: "job-1" } },
      later: { outcome: { status: "parked" } },
    })
    expect(requestsOf(run.id)).toMatchObject([{ task: "far" }])
  })

  test("gives every kind of record", () => {
    const [{ id: runID }] = runs()
    const { pid } = records("profiles.v1").list()[0].value
    expect(publishedProfiles(root, pid)).toEqual({ profile: "cheap", profiles: ["cheap"] })
    expect(recordingAt({ project: { root }, sessionID: "ses_user" })).toMatchObject({
      on: ["global", "project", "session"],
      storage: "local",
    })
    expect(choicesOf("ses_user")).toMatchObject({ selected: "adaptive/auto", lastReal: "a/one" })
    expect(allHealth()).toMatchObject([{ model: "a/one", health: { kind: "quota" } }])
    expect(parkedWork.list("ses_user ")).toMatchObject([{ value: { runID, state: "held" } }])
    expect(receiptsOf("ses_user").map(describeReceipt)).toEqual(["worker moved to b/one: a/one has no quota left"])
    expect(storedPersonas.get("ses_user").lock.persona).toBe("spec")
    expect(openTodos("ses_user")).toBe("- [pending] テストを書く")
    expect([orders.get("channel/1"), orderResults.get("channel/1")]).toMatchObject([{ runID }, { runID }])
    expect(cliSessions.get("ses_cli")).toBe(true)

    const unexported = {
      "auto-effort.v1": { level: "high" },
      "escalation.v1": { reason: "Too hard" },
      "evolve-scan": { entries: [{ id: "abc123", number: 1 }] },
      "evolve-mark": { state: "failed" },
      "toasts.v1": { toasts: ["Moved to b/one"] },
      "trace-store": true,
      "trace-pruned": expect.any(Number),
    }
    for (const [kind, value] of Object.entries(unexported)) expect(records(kind).list()).toMatchObject([{ value }])
  })
})

test("a version 1 config, with every key, gets no warning", async () => {
  const file = join(configFolder(), "opencode-ultra.jsonc")
  cpSync(sample("config-v1.jsonc"), file)
  await Bun.write(join(configFolder(), "review.md"), "The fragment that the sample names.")
  const settings = loadSettings(findProject(scratchFolder()))
  rmSync(file)
  expect(await configWarnings(settings, features, async () => [])).toEqual([])
  expect(settings.config.safety).toMatchObject({ maxDepth: 1, budgetUsd: 10 })
})

test("a version 1 ledger gives back its name and text", async () => {
  const folder = scratchFolder()
  cpSync(sample("ledgers-v1"), join(folder, ".opencode", "ledgers"), { recursive: true })
  expect(await readLedger((await listLedgers(findProject(folder)))[0])).toMatchObject({
    name: "auth/設計: v2",
    content: "# Auth\n\nTokens expire after 一時間.\n",
  })
})

test("a version 1 plan gives its tasks", () => {
  const plan = readPlan(sample("plan-v1.jsonc"))
  expect(plan).toMatchObject({ budgetUsd: 5, background: true })
  expect(tasksOf(plan, { models: "a/one, b/one" })).toMatchObject([
    { prompt: "List the 古い files in src", checks: [{ kind: "schema" }], category: "quick", effort: "low" },
    {
      each: { task: "find" },
      checks: [{ command: "npm test -- ${item}" }],
      maxIterations: 2,
      isolate: {},
      remote: true,
    },
    { each: { items: ["a/one", "b/one"] }, model: "${item}", needs: ["fix"] },
    { id: "again", session: "ses_child" },
  ])
})
