// biome-ignore-all lint/suspicious/noTemplateCurlyInString: plans use this syntax for their inputs
import { expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { startCli } from "../../harness/cli.ts"
import { allHosts, inMemory, shell, until } from "../../harness/index.ts"
import { answerTo, order, requestsOf, scriptTeam, spawnOrder, steps } from "./team.ts"

inMemory("plans", (host) => {
  const app = host.shared({ files: { "src/a.js": "var a\n", "src/it's b.js": "var b\n" } })

  test("a graph is saved as a plan, and run by name with its inputs as text", async () => {
    scriptTeam(app, { greet: ({ firstUser }) => firstUser })
    const session = await app.session()
    const saved = await answerTo(
      session,
      spawnOrder([{ id: "greet", agent: "explore", prompt: "greet ${who}", check: "test -n ${who}" }], {
        saveAs: "挨拶",
      }),
    )
    expect([saved.includes("Its inputs: who"), requestsOf(app, "greet")]).toEqual([true, []])
    const report = await answerTo(session, order("spawn_agent", { plan: "挨拶", inputs: { who: "x; touch hacked" } }))
    expect(report).toMatch(
      /greet: done, not verified: `test -n .*` passed, .*nothing changed[\s\S]*greet x; touch hacked/,
    )
    expect(existsSync(join(app.project, "hacked"))).toBe(false)
  })

  test("the council plan asks each model", async () => {
    scriptTeam(app, { Tabs: ({ model }) => `${model} says yes`, Several: () => "Yes." })
    await answerTo(
      app.session(),
      order("spawn_agent", { plan: "council", inputs: { question: "Tabs or not?", models: "a/big, b/small" } }),
    )
    expect(requestsOf(app, "Several")[0].firstUser).toMatch(/a\/big says yes[\s\S]*b\/small says yes/)
  })
})

allHosts("opencode-ultra run", (host, { policy, real }) => {
  real("runs the migrate plan with no orchestrating model and no install, and --dry-run only shows it", async () => {
    const app = await host.sandbox({ plugins: [], files: { "src/a.js": "var a\n", "src/it's b.js": "var b\n" } })
    scriptTeam(app, {
      Make: (request) => steps([shell(`echo let > "${request.firstUser.match(/in (src.*js):/)[1]}"`)])(request),
    })
    const args = [
      "run",
      "migrate",
      "--input",
      "files=src/*.js",
      "--input=change=use let",
      "--input",
      'check=grep -q let "$1"',
      "--json",
    ]
    const dry = await startCli(app, [...args, "--dry-run"]).ended
    expect([JSON.parse(dry.stdout).tasks.map(({ id }) => id), app.model.requests]).toEqual([
      ["migrate[1]", "migrate[2]"],
      [],
    ])
    expect((await startCli(app, [...args, "--dryrun"]).ended).stderr).toContain('"--dryrun" is not an option')

    const { code, stdout, stderr } = await startCli(app, [...args, "--budget", "3"]).ended
    expect(stderr).toContain("migrate[2]: verified (fixed)\n")
    expect([code, JSON.parse(stdout).status, app.read("src/it's b.js")]).toEqual([0, "succeeded", "let\n"])
    expect(JSON.parse(stdout).budgetUsd).toBe(3)
    expect([app.model.requests.length, app.model.titles.length]).toEqual([4, 0])
  })

  policy("a review in CI refuses an unknown base, and fails on a regression only when told to", async () => {
    const app = await host.sandbox({ files: { "a.txt": "good\n" }, ultra: { verify: { gate: "grep good a.txt" } } })
    app.write({ "a.txt": "bad\n" })
    const review = (input: string) => startCli(app, ["run", "review", `--input=${input}`]).ended
    expect(await review("base=mian")).toMatchObject({ code: 1, stderr: expect.stringContaining('no commit "mian"') })
    expect(await review("base=main")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("This change broke it"),
    })
    expect(await review("failOnBlocking=true")).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("verify the change anew"),
    })
  })

  policy("stops cleanly on Ctrl-C, fails when a task fails, and resume runs only what is left", async () => {
    const plan =
      "agents:\n  - { id: quick, agent: oracle, prompt: quick }\n  - { id: slow, agent: oracle, prompt: slow, needs: [quick] }\n"
    const app = await host.sandbox({ files: { "plan.yaml": plan } })
    const replies = [{ hang: true }, { error: { status: 401 } }, "Slow result"]
    scriptTeam(app, { quick: () => "Quick result", slow: () => replies.shift() })
    const first = startCli(app, ["run", "plan.yaml"])
    await until(() => requestsOf(app, "slow").length > 0)
    first.process.kill("SIGINT")
    expect(await first.ended).toMatchObject({ code: 130, stdout: expect.stringContaining("slow: cancelled") })
    await until(() => requestsOf(app, "slow")[0].signal.aborted)
    expect(await startCli(app, ["resume"]).ended).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("slow: failed"),
    })
    expect(await startCli(app, ["resume", "--budget", "7"]).ended).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("Slow result"),
    })
    expect(app.model.requests).toHaveLength(4)
    expect(JSON.parse((await startCli(app, ["runs", "--json"]).ended).stdout)).toMatchObject([{ budgetUsd: 7 }])
  })
})
