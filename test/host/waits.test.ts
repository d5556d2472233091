import { expect, test } from "bun:test"
import { startCli } from "../../harness/cli.ts"
import { allHosts, until } from "../../harness/index.ts"
import { serveViewer } from "../browser/visit.ts"
import { answerTo, requestsOf, scriptTeam, spawnOrder } from "./team.ts"

allHosts("waits", (host) => {
  const app = host.shared({ ultra: { background_task: { defaultConcurrency: 1 } } })

  test("the critical path names the task of another run that held the slot, and then each of its own", async () => {
    const [free, reader] = [Promise.withResolvers<string>(), { agent: "explore", prompt: "quick" }]
    scriptTeam(app, { hog: () => free.promise, quick: () => ({ text: "Seen.", delayMs: 20 }) })
    const first = answerTo(app.session(), spawnOrder([{ id: "hog", agent: "explore" }]))
    await until(() => requestsOf(app, "hog").length > 0)
    const list = [{ id: "design" }, { id: "docs" }, { id: "api", needs: ["design"] }]
    const second = answerTo(app.session(), spawnOrder(list.map((task) => ({ ...reader, ...task }))))
    const viewer = await serveViewer(app)
    try {
      const get = async (path: string) => (await viewer.request(path)).json()
      await until(async () => (await get("/runs"))[0].statuses.join() === "queued,queued,waiting")
      free.resolve("At last.")
      await Promise.all([first, second])

      const [late, early] = await get("/runs")
      const on = { run: early.id, task: "hog" }
      const { criticalSteps } = await get(`/runs/${late.id}`)
      const steps = criticalSteps.slice(criticalSteps.findIndex((step) => step.on))
      const names = [`waiting for a slot behind hog of ${early.id}`, "design", "docs", "api", "other"]
      expect([steps[0].on, steps.map(({ name }) => name)]).toEqual([on, names])
      const { criticalPath } = JSON.parse((await startCli(app, ["runs", late.id, "--json"]).ended).stdout)
      expect(criticalPath.filter(({ heldBy }) => heldBy)).toMatchObject([
        { task: "design", waitedFor: "slot", heldBy: on },
      ])
    } finally {
      await viewer.stop()
    }
  })
})
