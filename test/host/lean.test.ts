import { expect, test } from "bun:test"
import { rmSync } from "node:fs"
import { join } from "node:path"
import { call, eachHost, type ModelRequest, read, task, until } from "../../harness/index.ts"

const EVOLVE_TOOLS = ["evolve_apply", "evolve_exe", "evolve_publish", "evolve_scan", "evolve_score"]
const IDEA = { title: "Cache the index", priority: "P0", effort: "Low" }

const size = ({ system, body }: ModelRequest) => Buffer.byteLength(system + JSON.stringify(body.tools))
const evolveTools = ({ tools }: ModelRequest) => tools.filter((name) => name.startsWith("evolve_"))
const spawn = (...agents) => call("spawn_agent", { agents })
const delegating = (calls) => (request) => (request.parentID || request.results.length > 0 ? "Finished." : calls)

eachHost("lean requests", (host) => {
  const app = host.shared({ config: { agent: { build: { permission: { evolve_score: "deny" } } } } })
  const scores = ({ results }: ModelRequest) => results[0]?.text ?? call("evolve_score", { proposals: [IDEA] })

  test("the first request is at most 0.9 of the bare host's, and a child's 0.6", async () => {
    app.model.script(delegating([spawn({ agent: "hephaestus", prompt: "Look." })]))
    await (await app.session()).prompt("hello")
    const bare = await host.sandbox({ plugins: [] })
    bare.model.script(delegating([task("general", "Look.")]))
    await (await (await bare.serve()).session()).prompt("hello")
    const [[first, child], [bareFirst, bareChild]] = [app.model.requests, bare.model.requests]
    expect([child.parentID, bareChild.parentID]).toEqual([first.sessionID, bareFirst.sessionID])
    expect(size(first) / size(bareFirst)).toBeLessThanOrEqual(0.9)
    expect(size(child) / size(bareChild)).toBeLessThanOrEqual(0.6)
  })

  test("a child is not told how to commit, and keeps the facts about its shell; other agents lose nothing", async () => {
    app.model.script(
      delegating([spawn({ agent: "hephaestus", prompt: "Look." }, { agent: "general", prompt: "See." })]),
    )
    await (await app.session()).prompt("hello")
    const asked = (prompt) => app.model.requests.find(({ firstUser }) => firstUser.startsWith(prompt))
    const shellOf = (prompt) => (asked(prompt).schemas.bash ?? asked(prompt).schemas.shell).description
    expect(shellOf("Look.")).not.toMatch(/commit/i)
    expect(shellOf("Look.")).toMatch(/(linux|darwin|macos)[\s\S]*timeout/i)
    expect(shellOf("See.")).toBe(shellOf("hello"))
    expect(asked("Look.").system).not.toContain("<available_skills>")
    for (const prompt of ["See.", "hello"]) expect(asked(prompt).system).toContain("<available_skills>")
  })

  test("siblings in workspaces send the same tools and system text, with the project's rules and skills", async () => {
    const project = await host.sandbox({
      files: {
        "AGENTS.md": "Be neat.\n",
        ".opencode/skills/report/SKILL.md": "---\nname: report\ndescription: Write our weekly report\n---\nWrite.\n",
      },
    })
    const prompts = ["Fix the ledger.", "Trace the loop.", "Cut a release."]
    const writers = prompts.map((prompt) => ({ agent: "hephaestus", prompt, isolate: true }))
    project.model.script((request) => {
      if (request.results.length > 0) return "Finished."
      if (!request.parentID) return spawn(...writers)
      return until(() => project.model.peak >= writers.length).then(() => read("./AGENTS.md"))
    })
    await (await (await project.serve()).session()).prompt("hello")
    const steps = project.model.requests.filter(({ parentID }) => parentID)
    expect(steps).toHaveLength(6)
    expect(new Set(steps.map(({ system, body }) => JSON.stringify([body.tools, system]))).size).toBe(1)
    expect(steps[0].system).toMatch(/Instructions from: \..AGENTS\.md\nBe neat/)
    expect(steps[0].system).toContain("Write our weekly report")
    for (const { firstUser } of steps) expect(firstUser).toMatch(/your own copy of the project, \S+workspaces/)
    expect(steps.filter(({ results }) => results[0]?.text.includes("Be neat."))).toHaveLength(3)
  })

  test("a rare tool that the agent's instructions name is there from the start", async () => {
    const project = await host.sandbox({ files: { "AGENTS.md": "Use ralph_loop for flaky tests. Read the trace.\n" } })
    await (await (await project.serve()).session()).prompt("hello")
    expect(project.model.requests[0].tools).toContain("ralph_loop")
    expect(project.model.requests[0].tools).not.toContain("trace")
  })

  test.each(["self-improve", "Cut a patch release", "このプラグインは安全?"])(
    "the evolve tools come with %p, and stay",
    async (text) => {
      app.model.script(() => "ok")
      const session = await app.session()
      for (const message of ["hello", text, "thanks"]) await session.prompt(message)
      expect(app.model.requests.map(evolveTools)).toEqual([[], EVOLVE_TOOLS, EVOLVE_TOOLS])
      expect(app.model.requests[2].body.tools).toEqual(app.model.requests[1].body.tools)
    },
  )

  test.each([
    ["Trace this session", ["trace"]],
    ["Lock the persona", ["dev_router_mode", "dev_router_status"]],
    ["Work on it in a loop", ["cancel_ralph", "ralph_loop"]],
    ["Go on from my notes", ["ledger_load"]],
    ["Read this stack trace of my personal site", []],
  ])("%p brings in %j", async (text, tools) => {
    app.model.script(() => "ok")
    const session = await app.session()
    for (const message of ["hello", text]) await session.prompt(message)
    const [first, second] = app.model.requests
    expect(second.tools.filter((name) => !first.tools.includes(name)).sort()).toEqual(tools)
  })

  test("they come with a proposals file", async () => {
    app.model.script(() => "ok")
    const session = await app.session()
    await session.prompt("hello")
    app.write({ ".opencode/evolve-proposals.jsonl": JSON.stringify(IDEA) })
    await session.prompt("Do the first")
    rmSync(join(app.project, ".opencode"), { recursive: true })
    expect(app.model.requests.map(evolveTools)).toEqual([[], EVOLVE_TOOLS])
  })

  test("a call to one that was left out runs, under its own name, and brings them in", async () => {
    app.model.script(scores)
    const session = await app.session()
    expect((await session.prompt("hello")).text).toContain(IDEA.title)
    expect(app.model.requests.map(evolveTools)).toEqual([[], EVOLVE_TOOLS])
    expect(app.model.requests[1].results[0].name).toBe("evolve_score")
    expect((await session.messages()).flatMap(({ tools }) => tools)).toMatchObject([{ name: "evolve_score" }])
  })

  test("a call to one that the agent is denied does not", async () => {
    app.model.script(scores)
    const { text } = await (await app.session()).prompt("hello", { agent: "build" })
    expect(text).toMatch(/unavailable tool|No tool named/)
  })
})
