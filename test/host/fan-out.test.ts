// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is the placeholder of a fan-out
import { expect, test } from "bun:test"
import { startCli } from "../../harness/cli.ts"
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

  test("a review in CI refuses an unknown base, diffs from the merge base, and exits with 1 when it blocks", async () => {
    scriptTeam(app, {
      Review: () => "Found a fault.",
      Merge: () => '[{"place": "a.js:1", "claim": "leaks"}]',
      A: () => "CONFIRMED",
      Write: () => "It leaks.\nBLOCK",
    })
    const review = (base: string) =>
      startCli(app, ["run", "review", `--input=base=${base}`, "--input=failOnBlocking=true"]).ended
    expect(await review("mian")).toMatchObject({ code: 1, stderr: expect.stringContaining('no commit "mian"') })
    expect(app.model.requests).toEqual([])

    app.git("branch", "trunk", app.git("commit-tree", "HEAD^{tree}", "-p", "HEAD", "-m", "Theirs"))
    expect(await review("trunk")).toMatchObject({ code: 1, stdout: expect.stringContaining("## report\nIt leaks.") })
    expect(requestsOf(app, "Review")[0].firstUser).toContain(`git diff ${app.git("rev-parse", "HEAD")}`)
  })
})
