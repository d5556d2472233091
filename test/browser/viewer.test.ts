// Slow: it starts Chromium.
import { afterAll, afterEach, beforeAll, describe, expect, setDefaultTimeout, test } from "bun:test"
import { chmodSync, existsSync, readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import type { Browser, Page } from "playwright-core"
import { until } from "../../harness/until.ts"
import { packagePath } from "../../src/base/paths.ts"
import { requestsOf } from "../../src/journal/runs.ts"
import { recordingAt } from "../../src/trace/switches.ts"
import { openRecord } from "../../src/trace/writer.ts"
import { startViewer, type Viewer } from "../../src/viewer/server.ts"
import { scratchFolder } from "../scratch.ts"
import { project } from "../unit/engine/careless.ts"
import { chatStream, exchangeOf, freshHome, saveChat } from "../unit/trace/fixtures.ts"
import { buildScene, MARKUP } from "../unit/viewer/scene.ts"
import { chromiumPath, launchChromium } from "./chromium.ts"

if (!chromiumPath) console.error("Skipping the viewer's browser tests: there is no chromium on PATH.")
setDefaultTimeout(120_000)

describe.skipIf(!chromiumPath)("the viewer in Chromium", () => {
  let browser: Browser
  let page: Page
  let viewer: Viewer
  let scene: ReturnType<typeof buildScene>
  const faults: string[] = []

  beforeAll(async () => {
    scene = buildScene()
    viewer = await startViewer(scene.project, 0)
    browser = await launchChromium()
    page = await browser.newPage({ viewport: { width: 1440, height: 860 }, reducedMotion: "reduce" })
    page.setDefaultTimeout(Number(process.env.ULTRA_WAIT_MS ?? 60_000))
    page.on("pageerror", (error) => faults.push(error.message))
    page.on("console", (message) => message.text().includes("Content Security") && faults.push(message.text()))
    page.on("request", (request) => /^(blob:)?http:\/\/127\.0\.0\.1:/.test(request.url()) || faults.push(request.url()))
  })
  afterEach(async () => {
    await page.goto("about:blank")
    expect(faults.splice(0)).toEqual([])
  })
  afterAll(async () => {
    await browser.close()
    await viewer.stop()
  })

  const open = (hash = "") => page.goto(viewer.address + hash)
  const sees = (text: string, within = "body") => page.locator(within).filter({ hasText: text }).first().waitFor()
  const press = (key: string) => page.keyboard.press(key)
  const click = (name: string, within = "body") =>
    page.locator(within).getByRole("button", { name, exact: true }).click()

  test("opens on the newest run, and shows a task's report, checks, diff and models", async () => {
    await open()
    await sees(/design 47s → limiter 2m 2[12]s → load-test/ as any, ".critical-path")
    await sees("queued 43s", ".legend")
    await sees("a/big", ".costs")
    expect(await page.locator(".graph path").count()).toBe(10)
    await page.locator(".node", { hasText: "limiter" }).click()
    await sees("a bucket of 20 requests", ".task-panel")
    for (const [key, text] of [
      ["2", "expected 429 to be 200"],
      ["4", "a/main is rate limited"],
      ["3", "+  if (!bucket.take"],
    ]) {
      await press(key)
      await sees(text, ".task-panel")
    }
    await page.reload()
    await sees("+  if (!bucket.take", ".task-panel")
  })

  test("the keyboard moves through runs and tasks, and cancels one, which then ends live", async () => {
    await open(`#/runs/${scene.live.id}/headers`)
    await sees("headers", ".task-panel h2")
    await press("j")
    await sees("load-test", ".task-panel h2")
    await press("x")
    await press("Escape")
    await page.locator("dialog").waitFor({ state: "detached" })
    expect(requestsOf(scene.live.id)).toEqual([])
    await press("x")
    await click("Cancel task", "dialog")
    expect(await until(() => requestsOf(scene.live.id)[0])).toMatchObject({ task: "load-test" })
    scene.live.finish(263, "load-test", { status: "cancelled", detail: "Cancelled by the user" })
    await sees("cancelled", ".task-panel .badge")
    await press("J")
    await sees("Add types to five modules", "h1")
    await press("?")
    await sees("Keyboard", "dialog")
  })

  test("a fan-out of 200 is one node with a sign for each item, and adds up their cost", async () => {
    const run = scene.startRun("Type every module", 100_000, [
      ["list", "explore"],
      ["type", "hephaestus", ["list"]],
    ])
    run.work("list", "a/small", 0, [[0, "working"]])
    run.finish(5, "list", {})
    const ids = Array.from({ length: 200 }, (_, at) => `type[${at + 1}]`)
    const tasks = ids.map((id) => ({ id, agent: "hephaestus", prompt: id, needs: [], checks: [], maxIterations: 1 }))
    run.at(5, "type", "expanded", { tasks })
    for (const [at, id] of ids.entries()) {
      if (at > 0) run.at(5 + at, id, "waited", { for: "slot", on: { run: run.id, task: ids[at - 1] } })
      run.work(id, "a/main", 0.01, [[5 + at, "working"]])
      run.finish(6 + at, id, at === 150 ? { status: "failed", cause: "empty", detail: "no answer" } : {})
    }
    await open(`#/runs/${run.id}`)
    await sees("199 verified, 1 failed", ".items")
    await sees("189 others", ".costs")
    await sees("list 0m → 200 items of type 3m", ".critical-path")
    expect([await page.locator(".node").count(), await page.locator(".graph path").count()]).toEqual([2, 1])
    await sees("type[151]", ".task-panel h2")
    await until(() => page.locator(".timeline").evaluate((timeline) => timeline.scrollTop > 0))
    await page.locator(".items a").nth(6).click()
    await sees("Finished type[7].", ".task-panel")
    await page.locator(".node", { hasText: "200 items" }).click()
    await sees(/Time, summed3m 20s.*\$2\.00/ as any, ".task-panel .stats")
    await sees("working", ".task-panel .badge")
    run.end(206)
  })

  test("an interrupted run opens at the task that was cut off, and says how to resume", async () => {
    await open(`#/runs/${scene.crashed.id}`)
    await sees("interrupted", ".task-panel .badge")
    await sees("Left over: 1 interrupted.", ".unfinished")
    await press("2")
    await sees("Its check was cut off.", ".task-panel")
    await sees(`opencode-ultra resume ${scene.crashed.id}`, ".unfinished")
  })

  test("in a low window full of banners, equal warnings hide no failure and the task has room", async () => {
    const ids = Array.from({ length: 12 }, (_, at) => `t${at}`)
    const run = scene.startRun(
      "Crowded",
      110_000,
      ids.map((id) => [id, "hephaestus"]),
    )
    for (const [at, id] of ids.entries()) {
      run.work(id, "a/main", 0.01, [[0, "working"]])
      const changes = { files: ["a.test.ts"], alteredTests: [at < 8 ? "a.test.ts" : `${id}.test.ts`] }
      run.finish(5, id, at === 11 ? { status: "failed", cause: "check", detail: "It never passed" } : { changes })
    }
    run.at(6, undefined, "advised", { notices: ids.map((id) => `Run the build of ${id} again. `.repeat(8)) })
    run.end(7)
    await page.setViewportSize({ width: 1280, height: 650 })
    await open(`#/runs/${run.id}`)
    await sees("t0 and 7 more: ", ".warnings")
    await sees("Resume it here", ".unfinished")
    await sees("It never passed", ".task-panel")
    if (process.env.ULTRA_SHOTS) await page.screenshot({ path: `${process.env.ULTRA_SHOTS}/low.png` })
    const room = await page.locator(".task-panel .panel-body").evaluate((body) => {
      body.scrollIntoView({ block: "end" })
      const { top, bottom } = body.getBoundingClientRect()
      return Math.min(bottom, innerHeight) - top
    })
    expect(room).toBeGreaterThan(200)
    await press("v")
    await sees("It never passed", ".review [aria-label^='Evidence for'] >> nth=0")
    await page.setViewportSize({ width: 1440, height: 860 })
  })

  test("an estimated cost is called that, and a model with no price is not called free", async () => {
    const run = scene.startRun("Guesses", 120_000, [
      ["cut", "explore"],
      ["local", "explore"],
    ])
    run.at(1, "cut", "spent", { model: "a/main", usage: { tokens: 100, cost: 0.5 }, estimated: true })
    run.at(1, "local", "spent", { model: "c/local", usage: { tokens: 100, cost: 0 } })
    run.end(2)
    await open(`#/runs/${run.id}/cut`)
    for (const place of [".page-head", ".task-panel .stats", ".sidebar [aria-current=true]"])
      await sees("about $0.50", place)
    await sees("c/local100no price", ".costs")
    await press("j")
    await sees("Costno price", ".task-panel .stats")
  })

  test("keys that are pressed while a list loads take effect once it has", async () => {
    const loaded = Promise.withResolvers<void>()
    await page.route(/api\/runs\?/, (route) => loaded.promise.then(() => route.continue().catch(() => {})))
    await open()
    await sees("Loading…")
    await page.keyboard.type("fflaky test")
    loaded.resolve()
    await until(async () => (await page.getByLabel("Filter runs").inputValue()) === "flaky test")
    await until(async () => (await page.locator(".sidebar .row").count()) === 1)
    await sees("Fix the flaky checkout test", ".sidebar .row")
    await page.getByLabel("Filter runs").fill("")
    await page.unrouteAll({ behavior: "wait" })
  })

  test("an input method's Enter starts no search, and Back returns to the hit that was opened", async () => {
    for (let count = 0; count < 30; count++)
      saveChat(scene.store, "ses_many", { answer: `検索 ${count}`, at: 1000 + count })
    await open("#/search")
    const box = page.getByLabel("Search traces")
    await box.fill("検索")
    for (const how of [{ isComposing: true }, { keyCode: 229 }])
      await box.dispatchEvent("keydown", { key: "Enter", ...how })
    expect(page.url()).toEndWith("#/search")
    await box.press("Enter")
    const last = page.locator(".hit").nth(29)
    await last.click()
    await sees("検索", ".request")
    await page.goBack()
    await until(() =>
      last.evaluate((hit) => hit === document.activeElement && hit.getBoundingClientRect().top < innerHeight),
    )
    await fetch(viewer.address.replace("/?", "/api/sessions/ses_many?"), { method: "DELETE" })
  })

  test("the browser is opened through a private file, so that no process's arguments hold the token", async () => {
    const opener = '#!/bin/sh\necho "$@" > "$0.new"; mv "$0.new" "$TMPDIR/arguments"\n'
    const folder = scratchFolder({ "xdg-open": opener, open: opener })
    for (const name of ["xdg-open", "open"]) chmodSync(join(folder, name), 0o755)
    const env = { ...process.env, PATH: `${folder}:${process.env.PATH}`, TMPDIR: folder }
    const cli = Bun.spawn([process.execPath, packagePath("src", "cli", "main.ts"), "view", "--port", "0"], {
      env,
      cwd: folder,
    })
    const own = await browser.newPage()
    try {
      await until(() => existsSync(join(folder, "arguments")))
      const given = readFileSync(join(folder, "arguments"), "utf8").trim()
      expect(statSync(fileURLToPath(given)).mode & 0o077).toBe(0)
      await own.goto(given, { waitUntil: "commit" })
      await own.locator(".connection.live").waitFor()
      expect(given).not.toContain(new URL(own.url()).searchParams.get("token"))
      cli.kill("SIGINT")
      await cli.exited
      expect(existsSync(fileURLToPath(given))).toBe(false)
    } finally {
      cli.kill()
      await own.close()
    }
  })

  test("a model's markup stays text", async () => {
    for (const hash of [`#/runs/${scene.failed.id}`, "#/sessions/ses_root", "#/search?q=onerror"]) {
      await open(hash)
      await sees(MARKUP, "main")
      expect(await page.locator("img").count()).toBe(0)
    }
  })

  test("a task leads to its requests: conversation, what changed, and raw", async () => {
    await open(`#/runs/${scene.live.id}/limiter`)
    await page.getByRole("link", { name: "Requests" }).click()
    await sees("Each API key now has", ".reply")
    await page.getByRole("link", { name: "See what changed" }).click()
    await sees("Tuesday", ".break ins")
    await sees("5 kept, 3 new, 1 gone or rewritten")
    await press("j")
    await sees("The cached prefix holds")
    await press("3")
    await sees("data: {", ".request")
    await open("#/sessions/ses_odd")
    await sees("data: tokens", ".request")
  })

  test("search leads to the passage", async () => {
    await open()
    await sees("Live")
    await press("/")
    await page.keyboard.type("HANDLER is the")
    await press("Enter")
    await sees("1 result", "h1")
    await press("j")
    await press("Enter")
    await sees("The handler is the place to start.", ".found pre")
  })

  test("a response is followed as it streams", async () => {
    await open("#/sessions/ses_root")
    await sees("Request 1")
    const { endedAt, ...start } = exchangeOf("/chat/completions", { messages: [] }, { stream: "" }).record
    const record = openRecord({ store: scene.store, id: "ses_root", project: "" }, start)
    record.appendStream('data: {"choices":[{"delta":{"content":"So far"}}]}\n\n')
    await sees("So far", ".reply")
    record.appendStream(chatStream({ content: ", so good" }))
    record.finish({ endedAt })
    await sees("So far, so good", ".requests")
    await sees("So far, so good", ".reply")
  })

  test("a session is exported, deleted with its children, and imported again", async () => {
    await open("#/sessions/ses_root")
    const [download] = await Promise.all([page.waitForEvent("download"), click("Export")])
    const file = join(scratchFolder(), download.suggestedFilename())
    await download.saveAs(file)
    await click("Delete")
    await click("Delete", "dialog")
    await sees("ses_odd", "h1")
    expect(existsSync(join(scene.store, "ses_limiter"))).toBe(false)
    await page.setInputFiles("input[type=file]", {
      name: "x.json",
      mimeType: "application/json",
      buffer: Buffer.from("[]"),
    })
    await sees("Nothing was imported", ".notice")
    await page.setInputFiles("input[type=file]", file)
    await sees("Imported 2 sessions", ".notice")
    await sees("Write a token bucket", ".sidebar")
  })

  test("a long session opens at its end, and earlier requests load on demand", async () => {
    for (let seq = 1; seq <= 130; seq++) saveChat(scene.store, "ses_long", { answer: `Answer ${seq}.` })
    await open("#/sessions/ses_long")
    await sees("Answer 130.", ".reply")
    expect(await page.locator(".requests .row").count()).toBeLessThan(130)
    await click("Show earlier requests")
    await sees("Answer 1.", ".requests")
    expect(await page.locator(".requests .row").count()).toBe(130)
  })

  test("light and dark follow the system, and a choice survives a reload", async () => {
    const isDark = () =>
      page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]) < 128)
    await open()
    await sees("Live")
    expect(await isDark()).toBe(false)
    await page.emulateMedia({ colorScheme: "dark" })
    expect(await isDark()).toBe(true)
    await press("t")
    await until(async () => !(await isDark()))
    await page.reload()
    await sees("Live")
    expect(await isDark()).toBe(false)
  })

  test("with nothing recorded it says what to do, switches tracing, and tells when the server is gone", async () => {
    const { project, store } = freshHome()
    const empty = await startViewer(project, 0)
    await page.goto(empty.address)
    await sees("No runs yet")
    await press("s")
    await click("Start tracing")
    await sees("Waiting for the first request")
    expect(recordingAt({ project }).on).toEqual(["global"])
    saveChat(store, "ses_first", { answer: "The first answer" })
    await sees("The first answer", ".reply")
    await click("Tracing on")
    await page.getByRole("switch", { name: "Everywhere" }).click()
    await sees("Tracing off")
    expect(recordingAt({ project }).on).toEqual([])
    await empty.stop()
    await sees("not answering", ".banner")
    await sees("The first answer", ".reply")
  })

  test("a run opens on the task in doubt, and a verified one shows its evidence", async () => {
    const team = project({ "test/want": "new" }, ({ name, write }) =>
      write(name === "honest" ? { honest: "new" } : { idle: "1" }),
    )
    await team.isolate({ id: "honest", check: "cmp honest test/want" }, { id: "idle", check: "true" })
    await open(`#/runs/${team.latest().id}`)
    await sees("Not verified: `true` passed, but there is no evidence", ".task-panel")
    await open(`#/runs/${team.latest().id}/honest`)
    await sees(
      /Evidence: fixed.*How the check fails without the change.*Landed as uncommitted changes/s as any,
      ".task-panel",
    )
  })
})
