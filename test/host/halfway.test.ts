import { expect, test } from "bun:test"
import { allHosts, call, task, write } from "../../harness/index.ts"
import { answerTo, order, requestsOf, scriptTeam, spawnOrder, steps } from "./team.ts"

const SKILL = "---\nname: house-style\ndescription: How we write\n---\nTabs, never spaces.\n"

allHosts("What a model is forgiven, and what a child is given", (host, { real }) => {
  const app = host.shared({ files: { ".opencode/skills/house-style/SKILL.md": SKILL } })

  test("arguments in the wrong type are read as meant, and others get an example", async () => {
    scriptTeam(app, { count: ({ firstUser }) => `Counted ${firstUser.split(/\s/)[1]}.` })
    // biome-ignore lint/suspicious/noTemplateCurlyInString: the placeholder that a model writes
    const one = { agent: "explore", prompt: "count ${item}", each: '["a","b"]', review: "false", effort: "" }
    const args = { agents: JSON.stringify({ ...one, maxIterations: "3" }), budgetUsd: 0, background: "false" }
    const report = await answerTo(app.session(), order("spawn_agent", args))
    expect(report).toMatch(/Counted a\.[\s\S]*Counted b\./)
    const refusal = await answerTo(app.session(), order("batch_read", { paths: { first: "a.txt" } }))
    expect(refusal.replaceAll("\\", "")).toContain('A call of the right form: {"paths":["…"]}')
  })

  test("a child that works and says nothing is judged by its check", async () => {
    scriptTeam(app, { quiet: steps([write("quiet.txt", "made")], "") })
    const report = await answerTo(app.session(), spawnOrder([{ id: "quiet", check: "test -f quiet.txt" }]))
    expect(report).toContain("## quiet: verified")
  })

  test("an answer that the output limit cuts off is continued, or fails", async () => {
    scriptTeam(app, {
      long: () => (requestsOf(app, "long").length > 1 ? "cond half." : { text: "First half, se", finish: "length" }),
      endless: () => ({ text: "And on. ", finish: "length" }),
      after: () => "Ran.",
    })
    const list = [{ id: "long" }, { id: "endless" }, { id: "after", needs: ["endless"] }]
    const report = await answerTo(app.session(), spawnOrder(list))
    expect(report).toMatch(/## long: done[^#]*First half, second half\./)
    expect(report).toMatch(/## endless: failed \(model\)[^#]*output (token )?limit/)
    expect(requestsOf(app, "endless")).toHaveLength(3)
    expect(requestsOf(app, "after")).toEqual([])
  })

  test("ultrawork's effort stays with the orchestrator, and a child gets the variant that was picked", async () => {
    const spawn = call("spawn_agent", { agents: [{ agent: "explore", prompt: "ours" }] })
    app.model.script(({ parentID, results }) => (parentID || results.length ? "ok" : [spawn, task("explore", "hosts")]))
    for (const variant of [undefined, "low"]) {
      await (await app.session()).prompt("ultrawork go", { agent: "build", model: "a/main", variant })
    }
    const efforts = (name: string) => requestsOf(app, name).map(({ effort }) => effort)
    const ofHostsChild = app.model.requests.filter(({ parentID, firstUser }) => parentID && firstUser.includes("hosts"))
    expect(app.model.requests.flatMap(({ parentID, effort }) => (parentID ? [] : effort))).toEqual(Array(4).fill("max"))
    expect(efforts("ours")).toEqual([undefined, "low"])
    expect(ofHostsChild.map(({ effort }) => effort)).toEqual([undefined, "low"])
  })

  real("a read-only agent can load a skill", async () => {
    const load = call("skill", { [host.version === 1 ? "name" : "id"]: "house-style" })
    scriptTeam(app, { reader: ({ results }) => results[0]?.text ?? load })
    const report = await answerTo(app.session(), spawnOrder([{ id: "reader", agent: "explore" }]))
    expect(report).toContain("Tabs, never spaces.")
  })

  test("a loop with a check ends on a promise after a sentence", async () => {
    scriptTeam(app, { goal: steps([write("goal.txt", "met")], "All tests pass. **<promise>DONE</promise>**") })
    const report = await answerTo(app.session(), order("ralph_loop", { prompt: "goal", check: "test -f goal.txt" }))
    expect(report).toContain("## loop: verified")
    expect(requestsOf(app, "goal")).toHaveLength(2)
  })
})
