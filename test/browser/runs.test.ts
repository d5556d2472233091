// Slow: it starts Chromium.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is the placeholder of a fan-out
import { Database } from "bun:sqlite"
import { describe, expect, test } from "bun:test"
import { join } from "node:path"
import { startCli } from "../../harness/cli.ts"
import { call, eachHost, inMemory, type Sandbox, until, write } from "../../harness/index.ts"
import { answerTo, order, requestsOf, scriptTeam, spawnOrder, steps, tasks } from "../host/team.ts"
import { chromiumPath } from "./chromium.ts"
import { useViewer, type Visit } from "./visit.ts"

const view = useViewer()

const printed = async (app: Sandbox, ...args: string[]) => (await startCli(app, ["runs", ...args]).ended).stdout
const newest = async (app: Sandbox) => JSON.parse(await printed(app, "--json")).find(({ parent }) => !parent)
const waitFor = (file: string) => `until test -e '${file}'; do sleep 0.1; done`
const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0)
const costRows = ({ page }: Visit, by: string) =>
  page
    .getByRole("table", { name: `By ${by}` })
    .locator("tr")
    .evaluateAll((rows) => rows.map((row) => [row.firstChild.textContent, row.lastChild.textContent]))

function lastHeartbeat({ env }: Sandbox, id: string): number {
  using db = new Database(join(env.XDG_DATA_HOME, "opencode-ultra", "journal.sqlite"), { readonly: true })
  db.run("PRAGMA busy_timeout = 5000")
  return Number(db.query("SELECT heartbeat FROM runs WHERE id = ?").values(id)[0][0])
}

describe.skipIf(!chromiumPath)("Runs in the viewer", () => {
  eachHost("through a crash", (host) => {
    test("work counts until the kill, the pause does not, and what a child delegated is its delegate's", async () => {
      const app = await host.sandbox({
        ultra: { agents: { oracle: { model: "a/big" }, hephaestus: { permission: { spawn_agent: "allow" } } } },
      })
      const restarted = join(app.home, "restarted")
      scriptTeam(app, {
        talker: ({ lastUser }) => (lastUser.includes("interrupted") ? "Said it all." : { hang: true }),
        checked: () => "Checked it.",
        later: () => "Came last.",
        asker: steps([call("spawn_agent", tasks([{ id: "advice", agent: "oracle" }]))], "Asked."),
        advice: () => ({ text: "Do less.", usage: { input: 120_000, output: 0 } }),
      })
      const check = `echo 'suite 1 of 9 passed'; ${waitFor(restarted)}`
      const list = [
        { id: "talker", agent: "explore" },
        { id: "checked", agent: "explore", check },
        { id: "asker", isolate: false },
        { id: "later", agent: "explore", needs: ["talker"] },
      ]
      const doomed = await app.serve()
      const session = await doomed.session()
      await session.send(spawnOrder(list))
      const visit = await view(app)
      const { page, open, sees, get, shots } = visit
      const [{ id }] = await until(async () => {
        const runs = await get("/runs?nested=0")
        return runs[0]?.statuses.join() === "working,checking,done,waiting" && runs
      })
      const silentSince = Date.now()
      await open(`#/runs/${id}/checked?tab=checks`)
      await sees(/until test -e .*running for .*suite 1 of 9 passed/s, ".task-panel .running-command")
      expect(await page.locator(".task-panel").textContent()).not.toContain("No check has run")
      await shots(`checking-${host.version}`)
      await until(() => lastHeartbeat(app, id) - silentSince > 3000)
      await doomed.kill()

      await sees("interrupted", ".page-head .badge")
      expect(await page.locator(".running-command").count()).toBe(0)
      const cut = await newest(app)
      const states = ["interrupted", "interrupted", "done", "interrupted"]
      expect(cut.tasks.map(({ status }) => status)).toEqual(states)
      expect(await page.locator(".node .sign").evaluateAll((all) => all.map(({ title }: any) => title))).toEqual(states)
      expect(cut.tasks.map(({ started }) => started)).toEqual([true, true, true, false])
      for (const { durationMs } of cut.tasks.slice(0, 2)) expect(durationMs).toBeGreaterThan(3000)
      await page.locator(".node", { hasText: "later" }).click()
      await sees("it had not started", ".task-panel")

      app.write({ [restarted]: "" })
      const again = await (await app.serve()).session(session.id)
      await again.idle()
      await answerTo(again, order("agent_runs", { action: "resume" }))
      await sees("succeeded", ".page-head .badge")
      const whole = await newest(app)
      const { pauses, createdAt } = await get(`/runs/${id}`)
      expect(pauses).toEqual([{ from: createdAt + cut.durationMs, to: createdAt + cut.durationMs + whole.pausedMs }])
      expect(whole.tasks[0].durationMs).toBeGreaterThan(cut.tasks[0].durationMs)
      expect(sum(whole.criticalPath.map(({ durationMs }) => durationMs))).toBe(whole.durationMs)
      await sees(/and [\d.ms ]+ paused/, ".page-head .stats")
      await sees("resumed", ".legend")
      expect(await page.locator(".lane .pause").first().getAttribute("title")).toStartWith("Resumed after ")
      await page.locator(".node", { hasText: "talker" }).click()
      await sees(/Turns1 resumed/, ".task-panel .stats")

      expect((await costRows(visit, "agent"))[0]).toEqual(["oracle", "$1.8000"])
      expect((await costRows(visit, "task"))[0]).toEqual(["asker › oracle", "$1.8000"])
      expect(whole.costByAgent[0]).toMatchObject({ name: "oracle", costUsd: expect.closeTo(1.8) })
      expect(await page.locator(".sidebar .row").count()).toBe(1)
      await shots(`resumed-${host.version}`)
      await page.locator(".lane", { hasText: "↳ advice · oracle" }).click()
      await sees("Do less.", ".task-panel")
      await page.getByRole("link", { name: "Parent task" }).click()
      await sees("Asked.", ".task-panel")
    })
  })

  inMemory("with the engine's own events", (host) => {
    const app = host.shared({ ultra: { background_task: { defaultConcurrency: 8 }, verify: { evidence: false } } })

    test("opens on the newest run", async () => {
      scriptTeam(app, { look: () => "Seen it all." })
      await answerTo(app.session(), spawnOrder([{ id: "look", agent: "explore" }]))
      const { open, sees } = await view(app)
      await open()
      await sees("Seen it all.", ".task-panel")
    })

    test("the critical path goes through the task that held the slot, as the command line says too", async () => {
      const { page, open, sees, get, shots } = await view(app)
      const statuses = async () => (await get("/runs"))[0].statuses
      scriptTeam(app, {
        slow: () => until(() => app.model.peak === 8).then(() => ({ text: "At last.", delayMs: 300 })),
        async short() {
          await until(async () => (await statuses()).filter((status) => status === "done").length === 8)
          return "Now."
        },
      })
      const slow = Array.from({ length: 8 }, (_, at) => ({ id: `slow${at}`, prompt: "slow", agent: "explore" }))
      await answerTo(app.session(), spawnOrder([...slow, { id: "short", agent: "explore" }]))
      await open()
      await sees(/slow\d [\d.]+s → short/, ".critical-path")
      const path = (await page.locator(".critical-path").textContent()).replace("Critical path ", "")
      const [{ id }] = await get("/runs")
      expect(await printed(app, id)).toContain(`\nCritical path: ${path}\n`)
      const times = await page.locator(".critical-path time").allTextContents()
      const time = await page.locator(".page-head .stat", { hasText: "Time" }).locator("dd").textContent()
      expect(sum(times.map(Number.parseFloat))).toBeCloseTo(Number.parseFloat(time))
      await shots("slots")
    })

    test("a review is billed to the reviewer", async () => {
      const agents = tasks([{ id: "draft", review: true }])
      app.model.script(({ parentID, firstUser, results }) => {
        if (!parentID) return results.length > 0 ? "Done." : call("spawn_agent", agents)
        return firstUser.startsWith("draft") ? "Drafted." : { text: "APPROVE", usage: { input: 5000, output: 0 } }
      })
      await answerTo(app.session(), "Go")
      const { open, sees } = await view(app)
      await open()
      await sees(/By agentmomus5,000.*hephaestus110.*Total5,110/, ".costs table")
    })

    test("197 cheap items add up, and the 3 that failed are counted once and told apart", async () => {
      const folder = "packages/storefront/src/features/checkout/components/payment-methods/providers/legacy-adapters"
      const each = Array.from({ length: 200 }, (_, at) => `${folder}/${folder}/adapter-${at + 1}.ts`)
      scriptTeam(app, {
        port: ({ firstUser }) =>
          /-(70|140|199)\.ts/.test(firstUser)
            ? { error: { status: 400, body: "The file is too large" } }
            : { text: "Ported.", usage: { input: 4000, output: 0 } },
      })
      const id = "port-the-payment-adapters-to-the-new-interface"
      const port = { id, each, prompt: "port ${item}", agent: "explore", model: "a/small" }
      expect(await answerTo(app.session(), spawnOrder([port]))).toMatch(/^Run \w+: 197 done, 3 failed ·/)
      const visit = await view(app)
      const { page, open, sees, press, shots } = visit
      await open()
      await sees("197 of 200 done", ".page-head")
      await sees(`3 items of ${id} failed (model)`, ".failures")
      expect(await page.locator(".failures a").allTextContents()).toEqual([each[69], each[139], each[198]])
      expect(await page.locator("main").textContent()).not.toContain("4 failed")
      const rows = await costRows(visit, "task")
      expect([rows[0][1], ...rows.slice(-2)]).toEqual(["$0.0040", ["186 others", "$0.7440"], ["Total", "$0.7880"]])
      await sees(each[69], ".task-panel header")
      await shots("items")
      await press("n")
      await sees(each[139], ".task-panel header")
      await sees("The file is too large", ".task-panel .note")

      await page.setViewportSize({ width: 700, height: 800 })
      for (const link of [".items a >> nth=150", ".timeline [aria-current=true]"]) {
        await page.locator(link).click()
        await sees("Ported.", ".task-panel")
        const topOf = async (part: string) => (await page.locator(`.task-panel ${part}`).boundingBox())?.y
        await until(async () => (await topOf("h2")) > 0 && (await topOf(".text")) < 780)
      }
      await shots("item")

      await press("v")
      await sees("No command checked it.", ".review .evidence")
      await page.getByLabel("What to review").selectOption("")
      await sees("The file is too large", ".review section:first-child .evidence")
      await sees("Show more of the 200 tasks", ".review")
      await shots("items-review")
    })

    test("a cancelled fan-out and a cancelled run are called that, here and in JSON", async () => {
      scriptTeam(app, { endless: () => ({ hang: true }) })
      const list = [{ id: "all", agent: "explore", each: ["a", "b"], prompt: "endless ${item}" }, { id: "endless" }]
      const answer = answerTo(app.session(), spawnOrder(list))
      await until(() => requestsOf(app, "endless").length === 3)
      const { page, open, sees, click, press } = await view(app)
      await open()
      await page.locator(".node", { hasText: "2 items" }).click()
      await sees(/^all$/, ".task-panel h2")
      await press("x")
      await click("Cancel task", "dialog")
      await sees("cancelled", ".task-panel .badge")
      await click("Cancel run")
      await click("Cancel run", "dialog")
      await sees("cancelled", ".page-head .badge")
      await answer
      const { status, tasks } = await newest(app)
      expect([status, ...tasks.map((task) => task.status)]).toEqual(Array(5).fill("cancelled"))
      scriptTeam(app, { endless: () => "Ended." })
      await answerTo(app.session(), order("agent_runs", { action: "resume" }))
      await sees("succeeded", ".page-head .badge")
    })

    test("the gate shows while it runs, then who was sent back or left out, and the tests by name", async () => {
      const suite = (name: string, body: string) => `require("node:test")("${name}", () => { ${body} })\n`
      const absent = (file: string) => `require("node:assert").ok(!require("node:fs").existsSync("${file}"))`
      const own = await host.sandbox({
        files: { "a.test.js": suite("no junk", absent("junk")) + suite("long broken", "throw 1") + suite("calm", "") },
      })
      const finish = join(own.home, "finish")
      own.write({ ".opencode/opencode-ultra.json": JSON.stringify({ verify: { gate: "node --test" } }) })
      scriptTeam(own, { good: steps([write("good", "1")]), bad: steps([write("junk", "1")]) })
      const list = [{ id: "good" }, { id: "bad" }]
      const answer = answerTo(
        (await own.serve()).session(),
        spawnOrder(list, { check: `echo linting; ${waitFor(finish)}` }),
      )
      const { page, open, sees, get, press, shots } = await view(own)
      await until(async () => (await get("/runs"))[0]?.statuses.join() === "done,done")
      await open()
      await sees("linting", "[aria-label='Checking the final tree']")
      await sees("Its work is not in your checkout yet.", ".task-panel")
      expect(await printed(own)).toContain("2 done · checking the result")
      own.write({ [finish]: "" })
      expect(await answer).toMatch(/The work of bad stays out.*action: "apply".*task: "bad"/)
      await sees("final checks", ".critical-path")
      await sees(/it breaks "no junk".*Its work is kept.*opencode-ultra apply run_\w+ --task 'bad'/s, ".task-panel")

      await page.locator(".verdict summary", { hasText: "2 tests still pass, 1 was already failing" }).press("Enter")
      await sees(/Already failing:\s+long broken/, ".verdict .text")
      expect((await newest(own)).gate[0]).toMatchObject({ outcome: "red", tests: { stillPassing: { count: 2 } } })

      await page.locator(".rounds-story summary").focus()
      await press("Enter")
      await sees(/Sent back bad.*Sent back bad.*Left out bad.*Landed good/, ".rounds-story ol")
      expect(await page.locator(".lane .sent-back").count()).toBe(2)
      await shots("gate")
    })
  })
})
