// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is the placeholder of a fan-out
import { expect, test } from "bun:test"
import { eachHost } from "../../harness/index.ts"
import { answerTo, order, requestsOf, scriptTeam, spawnOrder } from "./team.ts"

eachHost("fan-outs", (host) => {
  const app = host.shared({ ultra: { background_task: { defaultConcurrency: 2 } } })
  const refusal = { error: { status: 400 } }

  test("one whose first items fail alike stops, and a resume finishes it", async () => {
    const each = Array.from({ length: 12 }, (_, index) => `part${index}`)
    const session = await app.session()
    scriptTeam(app, { look: () => refusal })
    const report = await answerTo(
      session,
      spawnOrder([{ id: "look", agent: "explore", each, prompt: "look at ${item}" }]),
    )
    expect(report).toMatch(/Stopped early: the first 5 items failed the same way.\n.*\(model\), namely part0, part1/)
    expect(requestsOf(app, "look").length).toBeLessThan(10)
    scriptTeam(app, { look: () => "Seen." })
    expect(await answerTo(session, order("agent_runs", { action: "resume" }))).toContain("has 12 items: 12 done.")
  })

  test("a council does without a model that fails", async () => {
    scriptTeam(app, { Tabs: ({ model }) => (model === "a/big" ? refusal : "Yes."), Several: () => "Tabs it is." })
    const inputs = { question: "Tabs or not?", models: "a/big, b/small" }
    expect(await answerTo(app.session(), order("spawn_agent", { plan: "council", inputs }))).toContain("Tabs it is.")
  })
})
