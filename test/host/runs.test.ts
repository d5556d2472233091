import { expect, test } from "bun:test"
import { allHosts, read, until } from "../../harness/index.ts"
import { answerTo, order, requestsOf, scriptTeam, spawnOrder } from "./team.ts"

/** $0.30 on the default model. */
const COSTLY_STEP = { calls: [read("README.md")], usage: { input: 100_000, output: 0 } }

allHosts("runs", (host, { real }) => {
  const app = host.shared({ ultra: { safety: { budgetUsd: 1 } } })
  const costOf = (report: string) => Number(report.match(/^Run .* · \$([\d.]+)/)[1])

  test("a higher budget is put to the user, and eight children keep to the limit that stays", async () => {
    const session = await app.session()
    app.model.script(() => ({ text: "Hello.", usage: COSTLY_STEP.usage }))
    await session.prompt("Hello")
    scriptTeam(app, { spender: () => COSTLY_STEP })
    const list = [..."abcdefgh"].map((id) => ({ id, agent: "oracle", prompt: "spender" }))
    const refused = answerTo(session, spawnOrder(list, { budgetUsd: 3 }))
    const ask = await until(async () => (await app.permissions())[0])
    expect(ask).toMatchObject({ permission: "budget", patterns: ["$3.00 more for agents, past your limit of $1.00"] })
    await app.reply(ask, "reject")
    const report = await refused
    expect(report).toMatch(/The budget stays at \$1.00[^\n]*\nBeside the run, the orchestrator's session had spent \$/)
    // OpenCode 1 counts the step that called the tool only once the tool has returned.
    expect(report).toContain(host.version === 1 ? "$0.30 (100000 tokens)" : "$0.30 (100110 tokens)")
    expect(costOf(report)).toBeWithin(1, 1.6)

    const allowed = answerTo(session, order("agent_runs", { action: "resume", budgetUsd: 3 }))
    await app.reply(await until(async () => (await app.permissions())[0]), "once")
    expect(costOf(await allowed)).toBeWithin(3, 3.6)
  })

  test("steering an each reaches every item, and a waiting task is cancelled at once", async () => {
    const gate = Promise.withResolvers<void>()
    scriptTeam(app, {
      item: ({ lastUser }) =>
        lastUser.includes("Use tabs") ? "Used tabs" : gate.promise.then(() => read("README.md")),
    })
    const session = await app.session()
    const list = [
      { id: "item", agent: "explore", each: [1, 2] },
      { id: "after", needs: ["item"] },
    ]
    await answerTo(session, spawnOrder(list, { background: true, budgetUsd: 1 }))
    await until(() => requestsOf(app, "item").length === 2)
    await answerTo(session, order("agent_runs", { action: "steer", task: "item", message: "Use tabs" }))
    await answerTo(session, order("agent_runs", { action: "cancel", task: "after" }))
    expect(await answerTo(session, order("agent_runs", { action: "status" }))).toMatch(
      /item\[1\]: working[\s\S]*after: cancelled/,
    )
    gate.resolve()
    const results = await until(() => app.model.requests.find(({ lastUser }) => lastUser.includes("work has ended")))
    expect(results.lastUser.match(/Used tabs/g)).toHaveLength(2)
  })

  real("a plan runs by name, with its inputs", async () => {
    scriptTeam(app, { Tabs: ({ model }) => `${model} says yes`, Several: () => "Yes." })
    const inputs = { question: "Tabs or not?", models: "a/small, b/small" }
    expect(await answerTo(app.session(), order("spawn_agent", { plan: "council", inputs }))).toContain("3 done")
    expect(requestsOf(app, "Several")[0].firstUser).toMatch(/a\/small says yes[\s\S]*b\/small says yes/)
  })

  real("with nobody there the limit stays, even with --auto, and the result says so", async () => {
    scriptTeam(app, { spender: () => COSTLY_STEP })
    const { stdout } = await app.run(spawnOrder([{ id: "spender" }], { budgetUsd: 3 }), { args: ["--auto"] })
    expect(stdout).toMatch(/\$1.20[\s\S]*The budget stays at \$1.00 \(safety.budgetUsd\), because nobody is here/)
  })
})
