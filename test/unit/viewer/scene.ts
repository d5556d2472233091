// An invented afternoon of work: runs in every state, and the traces behind one of them.
import { findProject } from "../../../src/base/project.ts"
import { journal } from "../../../src/journal/database.ts"
import { releaseRun } from "../../../src/journal/ownership.ts"
import { appendEvent, createRun } from "../../../src/journal/runs.ts"
import { scratchRepository, writeFiles } from "../../scratch.ts"
import { chatStream, freshHome, saveChat } from "../trace/fixtures.ts"

export const MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>'

const BEFORE = "export function handle(request) {\n  return route(request)\n}\n"
const AFTER =
  "export function handle(request) {\n  if (!bucket.take(request.key)) return tooMany()\n  return route(request)\n}\n"

export function buildScene() {
  const { store } = freshHome()
  const { folder, git } = scratchRepository({ "src/server.ts": BEFORE })
  const from = git("rev-parse", "HEAD")
  writeFiles(folder, { "src/server.ts": AFTER })
  git("commit", "--all", "--message=Limit requests")
  const landed = { from, to: git("rev-parse", "HEAD") }
  const project = findProject(folder)
  const now = Date.now()

  function startRun(title: string, secondsAgo: number, tasks: [string, string, string[]?, string?][]) {
    const start = now - secondsAgo * 1000
    const checks = [{ kind: "command" as const, command: "bun test" }]
    const list = tasks.map(([id, agent, needs = [], description]) => ({
      id,
      agent,
      needs,
      description,
      prompt: `Do ${id}.`,
      checks,
      maxIterations: 3,
      isolate: {},
    }))
    const budget = { usd: 25, tokens: 2e7 }
    const run = createRun(project.repository, {
      kind: "spawn",
      title,
      sessionID: "ses_root",
      directory: "/home/me/shop",
      landing: { checkout: folder, target: "refs/heads/main" },
      depth: 1,
      tasks: list,
      budget,
    })
    const { id } = run
    journal().db.run("UPDATE runs SET created = ? WHERE id = ?", [start, id])
    journal().db.run("UPDATE events SET at = ? WHERE run = ?", [start, id])
    const at = (second: number, task: string, type: string, rest = {}) =>
      appendEvent(run, { type, task, ...rest } as any, start + second * 1000)
    const work = (task: string, model: string, cost: number, phases: [number, string][]) => {
      at(phases[0][0], task, "routed", { model: { model }, reasons: ["the agent's model"] })
      at(phases[0][0], task, "spent", { model, usage: { tokens: Math.round(cost * 210_000), cost } })
      for (const [second, phase] of phases) at(second, task, "phase", { phase })
    }
    const finish = (second: number, task: string, outcome: object) => {
      at(second, task, "answered", { report: "" })
      at(second, task, "finished", { outcome: { status: "verified", report: `Finished ${task}.`, ...outcome } })
    }
    const end = (second: number) => {
      at(second, undefined, "ended")
      releaseRun(id)
    }
    return { id, at, work, finish, end }
  }

  const crashed = startRun("Upgrade the database driver", 90_000, [["upgrade", "hephaestus"]])
  crashed.work("upgrade", "a/main", 0.21, [
    [0, "working"],
    [40, "checking"],
  ])
  releaseRun(crashed.id)

  const failed = startRun("Fix the flaky checkout test", 7400, [
    ["reproduce", "explore"],
    ["fix", "hephaestus", ["reproduce"]],
    ["review", "momus", ["fix"]],
  ])
  failed.work("reproduce", "a/small", 0.03, [[0, "working"]])
  failed.finish(20, "reproduce", { status: "done" })
  failed.work("fix", "a/main", 0.4, [
    [20, "working"],
    [80, "checking"],
  ])
  failed.finish(95, "fix", {
    status: "failed",
    cause: "check",
    detail: "bun test still fails after 3 turns",
    report: MARKUP,
  })
  failed.finish(95, "review", { status: "skipped", detail: "fix failed", report: "" })
  failed.end(95)

  const names = ["cart", "orders", "search", "users", "mail"]
  const wide = startRun(
    "Add types to five modules",
    2900,
    names.map((name) => [name, "hephaestus"]),
  )
  for (const [index, name] of names.entries()) {
    wide.work(name, "a/main", 0.1 + index / 50, [
      [0, "working"],
      [30 + index * 7, "checking"],
    ])
    wide.finish(38 + index * 7, name, {})
  }
  wide.end(70)

  const live = startRun("Add rate limiting to the public API", 262, [
    ["survey", "explore"],
    ["design", "oracle"],
    ["limiter", "hephaestus", ["survey", "design"], "A token bucket for each API key"],
    ["settings", "hephaestus", ["design"]],
    ["headers", "hephaestus", ["survey"]],
    ["load-test", "hephaestus", ["limiter", "settings"]],
    ["docs", "atlas", ["settings", "headers"]],
    ["review", "momus", ["load-test", "docs"]],
  ])
  live.work("survey", "a/small", 0.04, [[0, "working"]])
  live.finish(24, "survey", { status: "done" })
  live.work("design", "a/big", 0.46, [[0, "working"]])
  live.finish(47, "design", { status: "done" })
  live.work("limiter", "a/main", 0.52, [
    [47, "working"],
    [112, "checking"],
  ])
  live.at(47, "limiter", "session", { sessionID: "ses_limiter" })
  live.at(112, "limiter", "answered", { report: "" })
  const output =
    "test/limiter.test.ts\n(pass) allows a burst of 20\n(fail) refills after one second\n  expected 429 to be 200\n\n 11 pass\n 1 fail"
  live.at(124, "limiter", "checked", { result: { name: "bun test", passed: false, output } })
  live.at(124, "limiter", "phase", { phase: "working" })
  live.at(139, "limiter", "routed", {
    model: { model: "b/main", variant: "high" },
    reasons: ["a/main is rate limited for 4m"],
  })
  live.at(139, "limiter", "spent", { model: "b/main", usage: { tokens: 61_000, cost: 0.27 } })
  live.at(171, "limiter", "phase", { phase: "checking" })
  live.at(184, "limiter", "answered", { report: "" })
  live.at(184, "limiter", "checked", { result: { name: "bun test", passed: true, output: " 12 pass\n 0 fail" } })
  live.at(184, "limiter", "phase", { phase: "landing" })
  const workspace = { checkout: folder, target: "main", directory: folder, branch: "ultra/limiter", base: from }
  live.at(47, "limiter", "workspace", { workspace })
  const report =
    "Each API key now has a bucket of 20 requests that refills every second.\n\nThe refill used the wall clock, which the tests freeze; it now takes the clock as an argument."
  live.at(189, "limiter", "finished", {
    outcome: { status: "verified", report, changes: { files: ["src/server.ts"], alteredTests: [], landed } },
  })
  live.work("settings", "a/main", 0.19, [
    [47, "queued"],
    [83, "working"],
    [128, "checking"],
    [139, "landing"],
  ])
  live.finish(143, "settings", {
    changes: { files: ["a.ts"], alteredTests: [], diff: "diff --git a/a.ts b/a.ts\n@@ -0,0 +1 @@\n+limit = 20\n" },
  })
  live.work("headers", "a/main", 0.16, [
    [24, "working"],
    [70, "checking"],
    [80, "landing"],
  ])
  live.finish(83, "headers", {})
  live.work("docs", "a/small", 0.05, [
    [143, "working"],
    [205, "checking"],
  ])
  live.finish(211, "docs", {})
  live.work("load-test", "b/main", 0.22, [
    [189, "queued"],
    [196, "working"],
  ])

  const tools = ["read", "edit", "bash"].map((name) => ({
    type: "function",
    function: { name, description: `The ${name} tool`, parameters: {} },
  }))
  const system = (day: string) => ({
    role: "system",
    content: `You are an engineer. Today is ${day}. Verify your work before you report.`,
  })
  const call = (id: string, name: string, args: object) => ({
    tool_calls: [{ index: 0, id, function: { name, arguments: JSON.stringify(args) } }],
  })
  const turns = [
    {
      reasoning_content: "The handler is the place to start.",
      ...call("c1", "read", { path: "src/server.ts" }),
      result: BEFORE,
    },
    {
      content: "I will take a token before routing.",
      ...call("c2", "edit", { path: "src/server.ts", content: AFTER }),
      result: "Edited.",
    },
    { ...call("c3", "bash", { command: "bun test" }), result: output },
    { content: report, result: "" },
  ]
  saveChat(store, "ses_root", {
    ask: "ultrawork add rate limiting to the public API",
    answer: MARKUP,
    at: now - 270_000,
  })
  const history: object[] = [{ role: "user", content: "Write a token bucket for each API key" }]
  for (const [index, { result, ...turn }] of turns.entries()) {
    const stream = chatStream(turn, 4200 + index * 900, [0, 4096, 4992, 0][index])
    const messages = [system(index < 3 ? "Monday" : "Tuesday"), ...history]
    saveChat(store, "ses_limiter", {
      parentID: "ses_root",
      messages,
      stream,
      extra: { tools },
      at: now - 210_000 + index * 20_000,
      record: { agent: "hephaestus" },
    })
    history.push({ role: "assistant", ...turn }, { role: "tool", tool_call_id: `c${index + 1}`, content: result })
  }
  saveChat(store, "ses_odd", {
    path: "/generate",
    body: { prompt: "An unknown format" },
    stream: "data: tokens\n\n",
    at: now - 8e6,
  })

  return { project, store, git, startRun, live, failed, crashed }
}
