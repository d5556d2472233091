import { afterAll, beforeAll, describe, expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { request } from "node:http"
import { join } from "node:path"
import { requestsOf } from "../../../src/journal/runs.ts"
import { MAX_ARCHIVE_BYTES } from "../../../src/trace/limits.ts"
import { freeRow, layOut } from "../../../src/viewer/page/runs/graph-layout.ts"
import { startViewer, type Viewer } from "../../../src/viewer/server.ts"
import { saveChat } from "../trace/fixtures.ts"
import { buildScene } from "./scene.ts"

let scene: ReturnType<typeof buildScene>
let viewer: Viewer
let address: URL
let authorization: string

beforeAll(async () => {
  scene = buildScene()
  viewer = await startViewer(scene.project, 0)
  address = new URL(viewer.address)
  authorization = `Bearer ${address.searchParams.get("token")}`
})
afterAll(() => viewer.stop())

const call = (path: string, init: any = {}) =>
  fetch(address.origin + path, { ...init, headers: { authorization, ...init.headers } })
const get = async (path: string) => (await call(path)).json()

describe("who is let in", () => {
  test("the printed address is on loopback, and its page loads nothing else", async () => {
    expect(address.hostname).toBe("127.0.0.1")
    const response = await fetch(address)
    expect(response.headers.get("content-security-policy")).toStartWith("default-src 'none'")
    expect(await response.text()).not.toMatch(/(src|href)="(https?:)?\/\//)
  })

  test.each(["/", "/api/runs", "/api/events", "/api/sessions/ses_root/export"])("%s needs the token", async (path) => {
    expect((await fetch(address.origin + path)).status).toBe(401)
    for (const wrong of ["x".repeat(32), "é".repeat(32), ""])
      expect((await fetch(`${address.origin}${path}?token=${wrong}`)).status).toBe(401)
  })

  test("a foreign Host or Origin is refused, even with the token", async () => {
    for (const headers of [
      { host: `example.test:${address.port}` },
      { host: "127.0.0.1:1" },
      { origin: "http://example.test" },
      { origin: "http://127.0.0.1:1" },
      { origin: "null" },
    ]) {
      expect((await call("/api/sessions/ses_root", { method: "DELETE", headers })).status).toBe(403)
    }
    expect(existsSync(join(scene.store, "ses_root"))).toBe(true)
    expect((await call("/api/runs", { headers: { host: `localhost:${address.port}` } })).status).toBe(200)
  })

  test("a second viewer on the port says what to do", async () => {
    await expect(startViewer(scene.project, Number(address.port))).rejects.toThrow("Choose one with --port")
  })
})

test.each([
  ["DELETE", "/api/sessions/..%2F..", 404],
  ["GET", "/api/sessions/ses_root/requests/..%2Fmetadata", 404],
  ["GET", "/api/sessions/ses_root?cursor=-1", 400],
  ["GET", "/api/sessions/%E0%A4", 400],
  ["GET", "/api/runs/run_none", 404],
  ["GET", `/api/search?q=${"x".repeat(201)}`, 400],
  ["PUT", "/api/recording", 400],
  ["DELETE", "/api/recording/session/ses_root", 404],
  ["POST", "/api/import", 400],
])("%s %s is refused with a reason", async (method, path, status) => {
  const response = await call(path, { method })
  expect([response.status, await response.json()]).toEqual([status, { error: expect.any(String) }])
})

test.each([
  ["resume", { budgetUsd: 0 }, "The budget must be above 0."],
  ["tasks/limiter/message", { message: " " }, "The message is empty."],
])("%s says in plain words what is wrong with %j", async (path, body, error) => {
  const response = await call(`/api/runs/${scene.live.id}/${path}`, { method: "POST", body: JSON.stringify(body) })
  expect(await response.json()).toEqual({ error })
})

test("an import past the limit is refused before it is sent", async () => {
  const headers = { authorization, "content-length": MAX_ARCHIVE_BYTES + 1 }
  const status = await new Promise((resolve, reject) => {
    const upload = request(`${address.origin}/api/import`, { method: "POST", headers }, (response) =>
      resolve(response.statusCode),
    )
    upload.on("error", reject).write("{")
  })
  expect(status).toBe(413)
})

test("a run has its critical path, and costs that add up every way", async () => {
  const run = await get(`/api/runs/${scene.live.id}`)
  expect(run.criticalPath).toEqual(["design", "limiter", "load-test"])
  for (const rows of Object.values<any>(run.cost))
    expect(rows.reduce((sum, row) => sum + row.cost, 0)).toBeCloseTo(run.spent.cost)
  expect(run.cost.model.map(({ name }) => name)).toEqual(["a/main", "b/main", "a/big", "a/small"])
  expect((await get("/api/runs")).map(({ status }) => status)).toEqual([
    "running",
    "succeeded",
    "unfinished",
    "interrupted",
  ])
  expect((await get(`/api/runs/${scene.crashed.id}`)).tasks[0].status).toBe("interrupted")
})

test("the critical path goes through a fan-out, and a task held by a prompt says so", async () => {
  const run = scene.startRun("Audit", 60, [
    ["each", "explore"],
    ["sum", "atlas", ["each"]],
  ])
  const tasks = ["slow", "quick"].map((id) => ({ id, agent: "explore", prompt: "", needs: [], checks: [] }))
  run.at(0, "each", "expanded", { tasks })
  for (const [id, end] of [
    ["slow", 20],
    ["quick", 5],
  ] as const) {
    run.work(id, "a/main", 0.1, [[0, "working"]])
    run.finish(end, id, {})
  }
  run.work("sum", "a/main", 0.1, [[20, "working"]])
  run.at(21, "sum", "held", { by: "a permission" })
  const view = await get(`/api/runs/${run.id}`)
  expect(view.criticalPath).toEqual(["slow", "each", "sum"])
  expect(view.tasks.at(-1).heldBy).toBe("a permission")
})

test("a run is found by an item's number, and by the middle of a long item", async () => {
  const run = scene.startRun("Languages", 50, [["translate", "explore"]])
  const item = `${"docs/".repeat(30)}swahili/${"more/".repeat(30)}index.md`
  run.at(0, "translate", "expanded", {
    tasks: [{ id: "translate[37]", item, agent: "explore", prompt: "", needs: [], checks: [] }],
  })
  for (const text of ["translate[37]", "swahili", item])
    expect((await get(`/api/runs?q=${encodeURIComponent(text)}`)).map(({ id }) => id)).toEqual([run.id])
})

test("a diff comes from git, from a kept branch, or from the journal", async () => {
  const diff = (task: string) => get(`/api/runs/${scene.live.id}/tasks/${task}/diff`)
  expect(await diff("limiter")).toMatchObject({ source: "landed", patch: expect.stringContaining("+  if (!bucket") })
  expect(await diff("settings")).toMatchObject({ source: "journal", patch: expect.stringContaining("+limit = 20") })

  scene.git("branch", "kept")
  const { directory } = scene.project
  const keeping = (keptBranch: string) => {
    const run = scene.startRun("Keep", 60, [["docs", "atlas"]])
    run.at(0, "docs", "workspace", {
      workspace: { checkout: directory, branch: keptBranch, base: scene.git("rev-parse", "HEAD~") },
    })
    run.finish(1, "docs", { changes: { files: [], alteredTests: [], keptBranch } })
    return get(`/api/runs/${run.id}/tasks/docs/diff`)
  }
  expect(await keeping("kept")).toMatchObject({ source: "branch", patch: expect.stringContaining("+  if (!bucket") })
  expect(await keeping("--output=written")).toMatchObject({ source: "journal", patch: "" })
  expect(existsSync(join(directory, "written"))).toBe(false)
})

test("only a task that has not ended can be cancelled", async () => {
  const cancel = async (run: string, task: string) =>
    (await call(`/api/runs/${run}/tasks/${task}/cancel`, { method: "POST" })).status
  expect([
    await cancel(scene.live.id, "survey"),
    await cancel(scene.crashed.id, "upgrade"),
    await cancel(scene.live.id, "review"),
  ]).toEqual([409, 409, 200])
  expect(requestsOf(scene.live.id)).toMatchObject([{ task: "review" }])
})

test("changes are announced by topic", async () => {
  const reader = (await call("/api/events")).body.pipeThrough(new TextDecoderStream()).getReader()
  await reader.read()
  saveChat(scene.store, "ses_new")
  expect((await reader.read()).value).toBe("data: traces\n\n")
  scene.live.at(263, "load-test", "phase", { phase: "checking" })
  expect((await reader.read()).value).toBe("data: runs\n\n")
  await reader.cancel()
})

test("in the graph, a task is right of what it needs and on top of nothing", () => {
  const nodes = Array.from({ length: 30 }, (_, at) => ({
    id: `${at}`,
    needs: at < 3 ? [] : [`${at % 3}`, `${Math.floor(at / 4)}`],
  }))
  nodes.push(...["x", "y", "z", "w"].map((id) => ({ id, needs: [] })))
  const cells = layOut(nodes.toReversed())
  for (const { id, needs } of nodes) {
    const { column, row } = cells.get(id)
    for (const need of needs) expect(cells.get(need).column).toBeLessThan(column)
    expect(
      [...cells.values()].filter((cell) => cell.column === column && Math.abs(cell.row - row) < 0.999),
    ).toHaveLength(1)
  }
})

test("an edge that skips a column passes behind no task there, though rows are half a step apart", () => {
  const between = [0.5, 1.5].map((row) => ({ column: 1, row }))
  expect(freeRow({ column: 0, row: 1 }, { column: 2, row: 1.5 }, between)).toBe(1)
})
