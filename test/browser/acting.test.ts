// Slow: it starts Chromium.
import { describe, expect, test } from "bun:test"
import { startCli } from "../../harness/cli.ts"
import { allHosts, read, until, write } from "../../harness/index.ts"
import { requestsOf, scriptTeam, spawnOrder, steps } from "../host/team.ts"
import { chromiumPath } from "./chromium.ts"
import { newestRun, post } from "./deciding.ts"
import { useViewer, type Visit } from "./visit.ts"

const view = useViewer()

/** A child whose first step costs more than a budget of a cent. */
const costly = steps([{ calls: [read("README.md")], usage: { input: 100_000, output: 10 } }], "Paid for.")

/** By keyboard alone: the dialog opens on its way out, and the action is next. */
async function agree({ press, sees, page }: Visit, key: string, says: string | RegExp, done: string): Promise<void> {
  await press(key)
  await sees(says, "dialog")
  await press("Tab")
  await press("Enter")
  await sees(done, "#notices")
  await page.locator("dialog").waitFor({ state: "detached" })
}

describe.skipIf(!chromiumPath)("Acting in the viewer", () => {
  allHosts("on work", (host, { policy }) => {
    const app = host.shared()
    const land = async (...ids: string[]) => {
      scriptTeam(app, Object.fromEntries(ids.map((id) => [id, steps([write(`${id}.txt`, `${id}\n`)])])))
      const list = ids.map((id) => ({ id, maxIterations: 1, check: id === "bad" ? "false" : undefined }))
      await (await app.session()).prompt(spawnOrder(list, { land: "commits" }))
    }

    test("undo, apply and discard say first what they will change, for a run and for a task", async () => {
      await land("one", "two", "bad")
      const visit = await view(app)
      const { open, press, sees, shots, page } = visit
      const run = await newestRun(visit)
      await open()
      await sees("Undo run…", ".deciding")
      await press("u")
      await sees(/Remove the 2 commits of .* from main, changing .*one\.txt/, "dialog")
      await shots("undo")
      await press("Enter")
      await page.locator("dialog").waitFor({ state: "detached" })
      expect(app.git("ls-files")).toBe("README.md\none.txt\ntwo.txt")
      await agree(visit, "u", "Remove the 2 commits", "Undone.")
      expect(app.git("ls-files")).toBe("README.md")

      await open(`#/runs/${run}/two?view=review`)
      await sees("undone", ".file-list")
      await sees("Apply task…", ".deciding")
      await agree(visit, "a", "Put the 1 commit of two back on main, changing two.txt.", "Applied.")
      expect(app.git("ls-files")).toBe("README.md\ntwo.txt")
      await sees("Landed as", ".evidence")

      await press("j")
      await sees("Discard task…", ".deciding")
      await agree(visit, "d", /Delete .*work of bad/, "Discarded.")
      expect(app.git("branch")).toBe("* main")
      await sees(/bad\.txt.*discarded.*\+bad/s, ".diffs")
    })

    policy("nothing is changed but what was shown, and only by the viewer's own page", async () => {
      await land("three")
      const visit = await view(app)
      const path = `/runs/${await newestRun(visit)}`
      const { says } = await post(visit, `${path}/undo`)
      const actions = ["apply", "undo", "discard"].flatMap((action) => [action, `tasks/three/${action}`])
      for (const route of [...actions, "resume", "give-up", "tasks/three/message"]) {
        const statusWith = async (headers: object) =>
          (await post(visit, `${path}/${route}`, { confirm: says }, headers)).status
        expect([await statusWith({ authorization: "" }), await statusWith({ origin: "http://example.com" })]).toEqual([
          401, 403,
        ])
        expect((await visit.viewer.request(`${path}/${route}`)).status).toBe(404)
      }
      for (const [route, body, status, error] of [
        ["undo", { confirm: true }, 400, "confirm"],
        ["tasks/none/undo", {}, 404, "no task none"],
        ["discard", {}, 409, "no kept work"],
        ["tasks/three/message", { message: " " }, 400, "message"],
        ["tasks/three/message", { message: "x".repeat(20_001) }, 400, "20000"],
        ["tasks/three/message", { message: "Late" }, 409, "Nothing was sent"],
        ["resume", { budgetUsd: -1 }, 400, "The budget must be above 0."],
        ["resume", {}, 409, "unfinished or interrupted"],
        ["give-up", {}, 409, "not interrupted"],
      ] as const)
        expect(await post(visit, `${path}/${route}`, body)).toEqual({ status, error: expect.stringContaining(error) })

      await visit.open()
      await visit.click("Undo run…")
      await visit.sees("Remove the 1 commit", "dialog")
      app.git("commit", "--allow-empty", "--message=Mine")
      await visit.click("Undo", "dialog")
      await visit.sees("Nothing was changed", ".notice.failure")
      expect([app.git("log", "-1", "--format=%s"), app.read("three.txt")]).toEqual(["Mine", "three\n"])
    })

    policy("a slow question is asked once, and not over another run's page", async () => {
      for (const id of ["four", "five"]) await land(id)
      const { page, open, press, sees } = await view(app)
      const held = []
      await page.route("**/undo", (route) => void held.push(route))
      await open()
      await sees("Undo run…", ".deciding")
      await press("u")
      await sees("Undo run…", "[aria-busy=true]")
      await press("u")
      await press("J")
      await sees("four", "h1")
      await sees("Undo run…", ".deciding")
      await Promise.all([
        page.waitForEvent("requestfinished", (asked) => asked.method() === "POST"),
        held[0].continue(),
      ])
      await press("u")
      await (await until(() => held[1])).continue()
      await sees("commit of four", "dialog")
      expect([held.length, await page.locator("dialog").count()]).toEqual([2, 1])
    })
  })

  allHosts("on a run", (host, { policy }) => {
    const app = host.shared()

    test("a message reaches a running task", async () => {
      const sent = Promise.withResolvers<void>()
      scriptTeam(app, {
        listen: async ({ messages, results }) => {
          await sent.promise
          if (JSON.stringify(messages).includes("Use <tabs>")) return "I will use tabs."
          return results.length < 100 ? { calls: [read(`absent-${results.length}`)], delayMs: 300 } : "I heard nothing."
        },
      })
      const session = await app.session()
      await session.send(spawnOrder([{ id: "listen" }]))
      await until(() => requestsOf(app, "listen").length > 0)
      const { page, open, press, sees, shots } = await view(app)
      await open()
      await sees("Message…", ".task-panel")
      await press("m")
      await page.keyboard.type("Use <tabs>, and stop")
      await shots("message")
      await press("Control+Enter")
      await sees("Use <tabs>, and stop", ".task-panel")
      sent.resolve()
      await sees(/Message delivered: Use <tabs>, and stop.*I will use tabs\./, ".task-panel")
      await session.idle()
    })

    test("a run that spent its budget is resumed with a new one, and the orchestrator is not asked again", async () => {
      scriptTeam(app, { costly })
      const session = await app.session()
      await session.prompt(spawnOrder([{ id: "costly" }], { budgetUsd: 0.01 }))
      const { page, open, press, sees, shots } = await view(app)
      await open()
      await sees(/Stopped: the budget of \$0\.01\d* is spent.*--budget 1 /, ".unfinished")
      await press("R")
      await page.locator("dialog input:focus").fill("0.02")
      await press("Enter")
      await sees("so it needs a budget above that", "dialog [role=alert]")
      await shots("resume")
      await page.locator("dialog input:focus").fill("2.5")
      await sees("--budget 2.5", "dialog .text")
      await press("Enter")
      await sees(/It failed earlier, .*\(budget\).*Paid for\./, ".task-panel")
      await sees(/succeeded.*of \$2\.50/, ".page-head")
      await until(async () => (await session.messages()).some(({ text }) => text.includes("resumed from the viewer")))
      expect(app.model.requests.length - requestsOf(app, "costly").length).toBe(2)
    })

    policy("with no OpenCode open it says how, and that advice works, as does the terminal's", async () => {
      const closed = await host.sandbox()
      scriptTeam(closed, { costly })
      await closed.run(spawnOrder([{ id: "costly" }], { budgetUsd: 0.01 }))
      const visit = await view(closed)
      const run = await newestRun(visit)
      await visit.open()
      await visit.click("Resume…")
      await visit.click("Resume", "dialog")
      await visit.sees(`Open OpenCode in ${closed.project} and try again`, "dialog [role=alert]")
      const [, command] = /opencode-ultra (.*)$/.exec(await visit.page.locator("dialog [role=alert]").textContent())
      expect((await startCli(closed, ["resume", run]).ended).stderr).toContain("Resume with a --budget above that")
      expect(await startCli(closed, command.split(" ")).ended).toMatchObject({ code: 0 })

      closed.write({
        "plan.json": JSON.stringify({ version: 1, agents: [{ id: "costly", agent: "hephaestus", prompt: "costly" }] }),
      })
      const { stdout } = await startCli(closed, ["run", "plan.json", "--budget", "0.01"]).ended
      const [, advised] = /opencode-ultra (resume \S+ --budget \d+)/.exec(stdout)
      expect(await startCli(closed, advised.split(" ")).ended).toMatchObject({ code: 0 })
    })

    policy("two clicks and two OpenCodes resume a run once", async () => {
      const twice = await host.sandbox()
      scriptTeam(twice, { empty: () => "" })
      const servers = [await twice.serve(), await twice.serve()]
      const sessions = await Promise.all(servers.map((server) => server.session()))
      await sessions[0].prompt(spawnOrder([{ id: "empty" }]))
      const visit = await view(twice)
      const path = `/runs/${await newestRun(visit)}`
      const answers = await Promise.all([1, 2].map(() => post(visit, `${path}/resume`)))
      expect(answers.map(({ status }) => status).sort()).toEqual([200, 409])
      expect(JSON.stringify(answers)).toMatch(/(just been resumed|running already[^"]*process)\."/)
      expect((await visit.get(path)).resumedAt).toHaveLength(1)
    })

    policy("a resume gets no permission that the session lacks", async () => {
      const strict = await host.sandbox({ config: { permission: { bash: "ask" } } })
      scriptTeam(strict, { checked: () => "Done." })
      const server = await strict.serve()
      const session = await server.session()
      await session.send(spawnOrder([{ id: "checked", check: "grep absent README.md", maxIterations: 1 }]))
      await server.reply(await until(async () => (await server.permissions())[0]), "once")
      await session.idle()
      const visit = await view(strict)
      const { status, error } = await post(visit, `/runs/${await newestRun(visit)}/resume`)
      expect([status, error]).toEqual([409, expect.stringMatching(/permission was refused.*say "resume" in OpenCode/)])
      expect(requestsOf(strict, "checked")).toHaveLength(1)
    })
  })
})
