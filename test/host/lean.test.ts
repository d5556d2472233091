import { expect, test } from "bun:test"
import { rmSync } from "node:fs"
import { join } from "node:path"
import { call, eachHost, type ModelRequest } from "../../harness/index.ts"

const EVOLVE_TOOLS = ["evolve_apply", "evolve_exe", "evolve_publish", "evolve_scan", "evolve_score"]
const IDEA = { title: "Cache the index", priority: "P0", effort: "Low" }

const size = ({ system, body }: ModelRequest) => Buffer.byteLength(system + JSON.stringify(body.tools))
const evolveTools = ({ tools }: ModelRequest) => tools.filter((name) => name.startsWith("evolve_"))

eachHost("lean requests", (host) => {
  const app = host.shared({ config: { agent: { build: { permission: { evolve_score: "deny" } } } } })
  const scores = ({ results }: ModelRequest) => results[0]?.text ?? call("evolve_score", { proposals: [IDEA] })

  test("the first request is no larger than the bare host's", async () => {
    app.model.script(() => "ok")
    await (await app.session()).prompt("hello")
    const bare = await host.sandbox({ plugins: [] })
    await (await (await bare.serve()).session()).prompt("hello")
    expect(size(app.model.requests[0])).toBeLessThanOrEqual(size(bare.model.requests[0]))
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
