import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import type { Page } from "playwright-core"
import { packagePath } from "../src/base/paths.ts"
import { findProject } from "../src/base/project.ts"
import { atomically } from "../src/journal/database.ts"
import { releaseRun } from "../src/journal/ownership.ts"
import { appendEvent, createRun } from "../src/journal/runs.ts"
import { chromiumPath, launchChromium } from "../test/browser/chromium.ts"
import { type Figure, interleave, median } from "./figure.ts"
import { recordSession } from "./traces.ts"

const ROUNDS = { route: 5, page: 1 }
const IMPORT = "POST /import"

/** By what is ten times larger: the API's routes, and the pages with what shows once each is drawn. */
const SUBJECTS: Record<string, { routes: string[]; pages: [string, string][] }> = {
  "1,000 tasks, against 100": {
    routes: ["", "?abridged=1", "/choices", "/commands", "/tasks/t99", "/work"].map((rest) => `/runs/graph${rest}`),
    pages: [
      ["runs/graph", ".critical-path"],
      ["runs/graph?view=review", ".diffs > .meta"],
    ],
  },
  "1,000 items, against 100": { routes: ["/runs/items?abridged=1"], pages: [["runs/items", ".critical-path"]] },
  "500 runs, against 50": {
    routes: ["/runs", "/runs?q=nothing", "/projects", "/runs/small0/job"],
    pages: [["runs/small0?view=job", ".review .card"]],
  },
  "a diff of 300 files, against 30": {
    routes: ["/runs/diff/work", "/runs/diff/tasks/t0/diff", "POST /runs/diff/undo"],
    pages: [["runs/diff?view=review", ".diff"]],
  },
  "500 sessions and a trace of 300 requests, against 50 and 30": {
    routes: ["/status", "/sessions", "/sessions/ses_long", "/sessions/ses_long/export", "/search?q=nothing"],
    pages: [
      ["sessions/ses_long", ".reply"],
      ["search?q=nothing", ".empty h2"],
    ],
  },
  "a trace of 300 requests to delete and import, against 30": { routes: [IMPORT], pages: [] },
  "a request of 1,000 messages, against 100": {
    routes: ["/sessions/ses_wide/requests/2"],
    pages: [["sessions/ses_wide", ".reply"]],
  },
}

/** A row gives its subject's worst ratio, which must not pass that of the inputs. Every time goes to stderr. */
export async function run(): Promise<Figure[]> {
  const viewers = [await serve(10), await serve(1)]
  const browser = chromiumPath ? await launchChromium() : undefined
  try {
    const page = await browser?.newPage({ reducedMotion: "reduce" })
    const figures: Figure[] = []
    for (const [subject, { routes, pages }] of Object.entries(SUBJECTS)) {
      const kinds = {
        route: routes.map((route) => [route, (address: string) => ask(address, route)] as const),
        page: page
          ? pages.map(([hash, drawn]) => [hash, (address: string) => show(page, address, hash, drawn)] as const)
          : [],
      }
      for (const kind of ["route", "page"] as const) {
        const rows: Figure[] = []
        for (const [name, measure] of kinds[kind]) {
          const [ours, reference] = (await interleave(viewers, ROUNDS[kind], ({ address }) => measure(address))).map(
            median,
          )
          console.error(`  ${name}: ${ours.toFixed(0)} ms, against ${reference.toFixed(0)}`)
          rows.push({ figure: `The viewer's worst ${kind} with ${subject}`, ours, reference, unit: "ms", target: 10 })
        }
        figures.push(...rows.sort((a, b) => b.ours / b.reference - a.ours / a.reference).slice(0, 1))
      }
    }
    return figures
  } finally {
    for (const { child } of viewers) child.kill()
    await browser?.close()
  }
}

async function ask(address: string, route: string): Promise<number> {
  const archive = route === IMPORT ? await send(address, "/sessions/ses_long/export") : undefined
  const since = performance.now()
  // What is there already would be skipped.
  if (archive) await send(address, "DELETE /sessions/ses_long")
  await send(address, route, archive)
  return performance.now() - since
}

async function send(address: string, route: string, body?: string): Promise<string> {
  const [path, method] = route.split(" ").reverse()
  const { origin, searchParams } = new URL(address)
  const response = await fetch(`${origin}/api${path}`, {
    method,
    body,
    headers: { authorization: `Bearer ${searchParams.get("token")}` },
  })
  const text = await response.text()
  if (!response.ok) throw new Error(`${route}: ${text}`)
  return text
}

async function show(page: Page, address: string, hash: string, drawn: string): Promise<number> {
  await page.goto("about:blank")
  await page.goto(`${address}#/${hash}`, { waitUntil: "commit" })
  await page.waitForFunction((selector) => document.querySelector(selector), drawn, { timeout: 20_000 })
  return page.evaluate(
    () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(() => resolve(performance.now())))),
  )
}

async function serve(scale: number): Promise<{ address: string; child: Bun.Subprocess }> {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "viewer-")))
  process.env.XDG_DATA_HOME = home
  const cwd = join(home, "project")
  await storeRuns(cwd, scale)
  storeTraces(scale)
  const command = [process.execPath, packagePath("src", "cli", "main.ts"), "view", "--port", "0", "--no-open"]
  const child = Bun.spawn(command, { cwd, env: { ...process.env } })
  const { value } = await child.stdout.getReader().read()
  return { address: /http:\S+/.exec(Buffer.from(value).toString())[0], child }
}

async function storeRuns(checkout: string, scale: number): Promise<void> {
  mkdirSync(checkout)
  const git = async (...args: string[]): Promise<string> =>
    (await Bun.$`git -c user.name=Bench -c user.email=bench@example.com ${args}`.cwd(checkout).text()).trim()
  const files = Array.from({ length: 30 * scale }, (_, at) => `file${at}.ts`)
  const commit = async (value: string): Promise<string> => {
    for (const file of files) writeFileSync(join(checkout, file), `export const name = "${file} ${value}"\n`.repeat(50))
    await git("add", "--all")
    await git("commit", "--message", value)
    return git("rev-parse", "HEAD")
  }
  await git("init", "--quiet", "--initial-branch=main")
  const landed = { from: await commit("old"), to: await commit("new") }
  const { repository } = findProject(checkout)
  const landing = { checkout, target: "refs/heads/main" }

  function store(id: string, size: number, { isFanOut = false, changes = undefined } = {}): void {
    const task = (id: string, needs: string[] = []): any => ({
      id,
      needs,
      agent: "worker",
      prompt: "Look. ".repeat(80),
      checks: [],
      maxIterations: 1,
      isolate: changes?.landed && {},
    })
    const tasks = Array.from({ length: size }, (_, at) =>
      isFanOut
        ? task(`all[${at + 1}]`)
        : task(
            `t${at}`,
            [at - 20, at - 31].filter((need) => need >= 0).map((need) => `t${need}`),
          ),
    )
    const plan = {
      title: id,
      sessionID: `ses_${id.replace(/\d+/, "")}`,
      directory: checkout,
      depth: 1,
      landing,
      budget: { usd: 25, tokens: 1e9 },
    }
    const made = createRun(
      repository,
      { ...plan, kind: "spawn", tasks: isFanOut ? [{ ...task("all"), each: { items: [] } }] : tasks },
      id,
    )
    let at = made.createdAt
    const note = (type: string, task?: string, rest = {}): void =>
      appendEvent(made, { type, task, ...rest } as any, ++at)
    const outcome = { status: "done", report: "Seen. ".repeat(200), changes }
    // Only so many runs are kept that wrote nothing.
    if (!isFanOut) note("wrote", "t0", { files: [] })
    if (isFanOut) note("expanded", "all", { tasks })
    for (const [index, { id: name }] of tasks.entries()) {
      note("phase", name, { phase: "queued" })
      if (index > 0) note("waited", name, { for: "slot", on: { run: id, task: tasks[index - 1].id } })
      note("phase", name, { phase: "working" })
      note("spent", name, { model: "a/main", usage: { tokens: 1000, cost: 0.01 } })
      note("finished", name, { outcome })
    }
    if (isFanOut) note("finished", "all", { outcome })
    note("ended")
    releaseRun(id)
  }
  atomically(() => {
    for (let count = 0; count < 50 * scale; count++)
      store(`small${count}`, 3, { changes: { files: ["a"], alteredTests: [] } })
    store("graph", 100 * scale)
    store("items", 100 * scale, { isFanOut: true })
    store("diff", 1, { changes: { files, alteredTests: [], landed } })
  })
}

function storeTraces(scale: number): void {
  const talk = (length: number): object[] =>
    Array.from({ length }, (_, at) =>
      at % 2
        ? { role: "tool", tool_call_id: `c${at - 1}`, content: `Line ${at}. `.repeat(50) }
        : { role: "assistant", tool_calls: [{ id: `c${at}`, function: { name: "read", arguments: "{}" } }] },
    )
  for (let count = 0; count < 50 * scale; count++) recordSession(`ses_${count}`, 1)
  recordSession("ses_long", 30 * scale, talk(20))
  for (const content of ["Monday", "Tuesday"])
    recordSession("ses_wide", 1, [{ role: "system", content }, ...talk(100 * scale)])
}
