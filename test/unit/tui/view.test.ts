import { expect, test } from "bun:test"
import { followRuns } from "../../../src/journal/follow.ts"
import { releaseRun } from "../../../src/journal/ownership.ts"
import { createRun, readRun } from "../../../src/journal/runs.ts"
import { hasTerminal, postToast, publishProfiles, takeToasts } from "../../../src/journal/terminals.ts"
import { updateChoices } from "../../../src/routing/session-choices.ts"
import type { Task } from "../../../src/run/task.ts"
import { dialogs } from "../../../src/tui/dialogs.ts"
import { emptySnapshot, snapshots } from "../../../src/tui/snapshot.ts"
import { sidebarLines, stripLines } from "../../../src/tui/view.ts"
import { scratchFolder } from "../../scratch.ts"
import { append } from "../journal/append.ts"

function project() {
  const place = { directory: scratchFolder(), sessionID: crypto.randomUUID(), serverPid: process.pid }
  const take = snapshots()
  const texts = (view, columns = 76) =>
    view(take(place), columns).map(({ text, aside }) => (aside ? `${text} | ${aside}` : text))
  return {
    ...place,
    snapshot: () => take(place),
    sidebar: () => texts(sidebarLines),
    strip: (columns?: number) => texts(stripLines, columns),
    /** Opens a dialog and dismisses it. Gives the titles that it listed, or its toast. */
    async dialog(slash: string, snapshot = take(place)) {
      const shown: string[] = []
      const select = async (_, options) => void shown.push(...options.map(({ title }) => title))
      const terminal: any = { select, toast: (text) => shown.push(text) }
      await dialogs.find((dialog) => dialog.slash === slash).open(terminal, snapshot)
      return shown
    },
    start(given: (string | Partial<Task>)[], plan = {}) {
      const usual = { id: "", agent: "explore", prompt: "", needs: [], checks: [], maxIterations: 1 }
      const tasks = given.map((task) => ({ ...usual, ...(typeof task === "string" ? { id: task } : task) }))
      const budget = { usd: 5, tokens: 2_000_000 }
      const { id } = createRun(place.directory, {
        kind: "spawn",
        title: "",
        depth: 1,
        tasks,
        budget,
        ...place,
        ...plan,
      })
      take(place)
      return id
    },
  }
}

const done = { status: "done", report: "" } as const

test("with nothing to tell, it takes no room", () => {
  const { sidebar, strip } = project()
  expect([sidebar(), strip()]).toEqual([[], []])
})

test("a task shows its agent, model, state, time and cost, and stays in the sidebar once its run has ended", () => {
  const { start, sidebar, strip } = project()
  const id = start(["a"])
  append(id, { type: "phase", task: "a", phase: "working" }, Date.now() - 3_600_000)
  append(id, { type: "routed", task: "a", model: { model: "p/m", variant: "high" }, reasons: [] })
  append(id, { type: "spent", task: "a", model: "p/m", usage: { tokens: 10, cost: 0.5 } })
  expect(strip()).toEqual(["Team: 1 working | $0.50 of $5.00", "● a · working · explore · p/m (high) | 1h 0m · $0.50"])

  append(id, { type: "finished", task: "a", outcome: done })
  append(id, { type: "ended" })
  expect(strip()).toEqual([])
  expect(sidebar()).toEqual(["Team", "Spent $0.50 of $5.00", "1 done", "✓ a | done", "1h 0m · $0.50"])
})

test("a second try shows once a check has sent the answer back, and not before", () => {
  const { start, sidebar } = project()
  const id = start(["a"])
  append(id, { type: "phase", task: "a", phase: "working" })
  append(id, { type: "answered", task: "a", report: "" })
  expect(sidebar()).toContain("● a | working")
  append(id, { type: "checked", task: "a", result: { name: "test", passed: false, output: "" } })
  expect(sidebar()).toContain("● a | working, try 2")
})

test("of many tasks, one that is held up is never left out", () => {
  const { start, sidebar, strip } = project()
  const id = start(Array.from({ length: 50 }, (_, index) => `t${index}`))
  append(id, { type: "held", task: "t49", by: "asks for bash" })
  expect(strip()).toHaveLength(4)
  expect(strip().at(-1)).toStartWith("! t49 · asks for bash")
  expect(sidebar()).toEqual(expect.arrayContaining(["asks for bash", "and 42 more"]))
})

test("a model's text stays on one line, without escapes, and is cut by its width", () => {
  const { start, strip } = project()
  start(["\x1b[2Jx\n\u202ey日本語日本語日本語日本語"])
  expect(strip(50)[1]).toStartWith("○ x y日本語日本語日本… · waiting")
})

test("a row of the strip fits its width, and gives the name what is left", () => {
  const { start, strip } = project()
  const name = "認証モジュールのリファクタリングとテストの追加"
  start([name, `${name}と確認`])
  for (let columns = 30; columns <= 100; columns++) {
    const widths = strip(columns).map((row) => Bun.stringWidth(row.replace(" | ", " ")))
    expect(Math.max(...widths.slice(1))).toBeLessThanOrEqual(columns)
  }
  expect(strip(116)[1]).toBe(`○ ${name} · waiting · explore | 0s · $0.00`)
  expect(strip(48)[1]).toEndWith(" · waiting · ex… | 0s · $0.00")
})

test("tasks whose names start alike can be told apart", async () => {
  const { start, sidebar, strip, dialog } = project()
  const run = start(
    ["Button", "Dialog"].map((id) => ({ id, description: `Migrate packages/web/src/components/${id}.js` })),
  )
  for (const rows of [sidebar(), strip(60), await dialog("cancel-task")]) {
    expect(rows.join("\n")).toMatch(/Migrate.*….*Button\.js[^…]*Migrate.*….*Dialog\.js/)
  }
  append(run, { type: "finished", task: "Button", outcome: done })
  expect(await dialog("cancel-task")).toEqual([expect.stringMatching(/Dialog\.js$/)])
})

test("the id stands in for a description that is blank or a template, and joins one that is shared", async () => {
  const { start, dialog } = project()
  start([
    { id: "blank", description: " \n" },
    // biome-ignore lint/suspicious/noTemplateCurlyInString: this is a plan's placeholder
    { id: "migrate", description: "Migrate ${item}", each: { glob: "*" } },
    ...["a", "b"].map((id) => ({ id, description: "Fix" })),
  ])
  expect(await dialog("cancel-task")).toEqual(["blank", "migrate", "Fix (a)", "Fix (b)", "The whole run"])
})

test("models with no price are shown against the token budget", () => {
  const { start, sidebar } = project()
  append(start(["a"]), { type: "spent", task: "a", model: "p/m", usage: { tokens: 12_000, cost: 0 } })
  expect(sidebar()).toContain("Spent 12K of 2M tokens")
})

test("a child's tasks stand under it, and another session's runs are only counted", () => {
  const { start, sidebar, strip } = project()
  start(["inner"], { sessionID: "child", parent: { run: start(["a", "b"]), task: "a" } })
  start(["foreign"], { sessionID: "other" })
  expect(sidebar().filter((line) => line.includes("|"))).toEqual(
    ["a", "↳ inner", "b"].map((name) => `○ ${name} | waiting`),
  )
  expect(sidebar()).toContain("1 run in other sessions")
  expect(strip()[0]).toStartWith("Team: 2 waiting · 1 run in other sessions")
})

test("a background run that outlasts a later one is the one that stays", () => {
  const { start, sidebar } = project()
  const [long, short] = [start(["long"]), start(["short"])]
  append(short, { type: "ended" }, Date.now() + 1000)
  append(long, { type: "finished", task: "long", outcome: done })
  append(long, { type: "ended" }, Date.now() + 2000)
  expect(sidebar()).toContain("✓ long | done")
})

test("a run whose process is gone shows as interrupted", () => {
  const { start, sidebar, strip } = project()
  releaseRun(start(["a"]))
  expect(sidebar()).toContain("! a | interrupted")
  expect(strip()).toEqual([])
})

test("the profile, the tier and a wait show with no run", () => {
  const { directory, sessionID, strip } = project()
  publishProfiles(directory, { profile: "cheap", profiles: ["cheap"] })
  updateChoices(sessionID, { routed: { model: "p/m", tier: "quick" }, waitingUntil: Date.now() + 3_630_000 })
  expect(strip()).toEqual(["Profile cheap · Tier quick (p/m)", "Waiting for a model: 1h 0m left"])
})

test("following folds each event once, to the same run as a full read", () => {
  const { directory, start } = project()
  const follow = followRuns(directory)
  const id = start(["a"])
  for (const cost of [1, 2, 4]) {
    append(id, { type: "spent", task: "a", model: "p/m", usage: { tokens: 1, cost } })
    follow()
  }
  expect(follow()[0].run.spent.cost).toBe(7)
  expect(follow()[0].run.tasks).toEqual(readRun(id).tasks)
})

test("a task that ends while the dialog is open is not said to be cancelled", async () => {
  const { start, snapshot } = project()
  const id = start(["a"])
  const toasts = []
  const select = async () => {
    append(id, { type: "finished", task: "a", outcome: done })
    return 0
  }
  await dialogs[0].open({ select, toast: (text) => toasts.push(text) } as any, snapshot())
  expect(toasts).toEqual(["Ended already: a"])
})

test("a dialog with nothing to list says why, and what to use", async () => {
  const { dialog, sessionID } = project()
  const unreadable = emptySnapshot("The journal is corrupt.")
  expect(await dialog("cancel-task", unreadable)).toEqual(["Use /stop instead. The journal is corrupt."])
  expect(await dialog("pick-profile", unreadable)).toEqual(["Use /profile instead. The journal is corrupt."])
  expect(await dialog("cancel-task")).toEqual(["No tasks are running."])
  updateChoices(sessionID, { waitingUntil: Date.now() + 3_600_000 })
  expect((await dialog("cancel-task"))[0]).toContain("/stop drops")
})

test("toasts are kept only for a session that a terminal shows, and are taken once", () => {
  postToast("shown", "too early")
  expect(hasTerminal("shown")).toBe(false)
  expect(takeToasts("shown")).toEqual([])
  postToast("shown", "hello")
  expect([takeToasts("shown"), takeToasts("shown")]).toEqual([["hello"], []])
})

test("a finished task shows its evidence, files and commits, and one that proved nothing stands out", () => {
  const { start, sidebar } = project()
  const checks = [{ kind: "command", command: "make test" } as const]
  const id = start(
    ["a", "b"].map((id) => ({ id, checks, isolate: {} })),
    { landing: { land: "commits" } },
  )
  const changes = { files: ["x"], alteredTests: [], landed: { from: "a".repeat(40), to: "b".repeat(40) } }
  append(id, {
    type: "finished",
    task: "a",
    outcome: { ...done, status: "verified", evidence: { kind: "covered" }, changes },
  })
  append(id, { type: "finished", task: "b", outcome: { ...done, evidence: { kind: "own-tests", files: ["t.js"] } } })
  expect(sidebar().slice(3, 8)).toEqual([
    "✓ a | verified",
    "covered: make test",
    "1 file · aaaaaaa..bbbbbbb",
    "! b | done",
    "it changed how the project is tested, in t.js",
  ])
})

test("the agent's own edits take no room unless they were judged", () => {
  const { start, sidebar } = project()
  const id = start(["sisyphus"], { kind: "turn" })
  append(id, { type: "finished", task: "sisyphus", outcome: done })
  append(id, { type: "ended" })
  releaseRun(id)
  expect(sidebar()).toEqual([])
})

test("a lack of evidence is not told while the gate may still find some", () => {
  const { start, sidebar } = project()
  const id = start(["a"], { check: "make test" })
  append(id, { type: "finished", task: "a", outcome: { ...done, evidence: { kind: "none", why: "nothing loads it" } } })
  expect(sidebar()).not.toContain("nothing loads it")
  append(id, { type: "gated", gate: { breakages: [] } })
  expect(sidebar()).toContain("nothing loads it")
})
