import { afterAll, expect, test } from "bun:test"
import { join } from "node:path"
import { call, eachHost, type ModelRequest, task } from "../../harness/index.ts"

const CHILDREN = [
  "atlas",
  "explore",
  "hephaestus",
  "librarian",
  "metis",
  "momus",
  "multimodal-looker",
  "oracle",
  "scout",
]

const size = ({ system, body }: ModelRequest) => Buffer.byteLength(system + JSON.stringify(body.tools))
// OpenCode 2 evaluates this test's own plugin anew in each folder, so no child may leave this one.
const spawn = (agents: string[]) =>
  call("spawn_agent", { agents: agents.map((agent) => ({ agent, prompt: `Be ${agent}.`, isolate: false })) })

/** An MCP server with one tool. It answers nothing until it is opened. */
function docsServer() {
  const { promise: opened, resolve: open } = Promise.withResolvers<void>()
  const keys = new Set<string | null>()
  const abandoned: string[] = []
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(request) {
      if (request.method !== "POST") return new Response(null, { status: 405 })
      keys.add(request.headers.get("context7_api_key"))
      const { id, method, params } = (await request.json()) as any
      request.signal.addEventListener("abort", () => abandoned.push(method))
      await opened
      if (id === undefined) return new Response(null, { status: 202 })
      const results: Record<string, object> = {
        initialize: {
          protocolVersion: params?.protocolVersion,
          capabilities: { tools: {} },
          serverInfo: { name: "docs", version: "1" },
        },
        "tools/list": {
          tools: [{ name: "docs", description: "Docs", inputSchema: { type: "object", properties: {} } }],
        },
        "tools/call": { content: [{ type: "text", text: "The manual." }] },
      }
      const reply = results[method]
        ? { result: results[method] }
        : { error: { code: -32601, message: "Unknown method" } }
      return Response.json({ jsonrpc: "2.0", id, ...reply })
    },
  })
  afterAll(() => server.stop(true))
  return { url: `${server.url}mcp`, open, keys, abandoned }
}

eachHost("agents", (host) => {
  const docs = docsServer()
  const app = host.shared({
    models: { "local/qwen3:8b": {} },
    plugins: [join(import.meta.dir, "local-context7")],
    env: { LOCAL_MCP_URL: docs.url },
    config: { default_agent: "mine", agent: { mine: { mode: "primary", prompt: "You are mine." } } },
    ultra: { disabled_mcps: [], mcp_api_keys: { context7: "test-key" }, demote_builtin: true },
  })

  test("the user's default agent wins, and answers without waiting for context7 to time out", async () => {
    app.model.script(() => "ok")
    expect(await (await app.session()).prompt("hello")).toMatchObject({ agent: "mine", text: "ok" })
    expect(docs.abandoned).toEqual([])
  })

  test("demote_builtin hides Build and Plan", async () => {
    const where = new URLSearchParams({ "location[directory]": app.project })
    const agents =
      host.version === 1 ? await app.api("GET", "/agent") : (await app.api("GET", `/api/agent?${where}`)).data
    const offered = agents.filter(({ hidden, mode }: any) => !hidden && mode !== "subagent")
    const names = offered.map(({ id, name }: any) => id ?? name)
    expect(["build", "plan", "mine", "sisyphus"].filter((name) => names.includes(name))).toEqual(["mine", "sisyphus"])
  })

  test("every agent works on one local model, context7 serves librarian and scout alone, and requests stay small", async () => {
    docs.open()
    app.model.script(({ parentID, results, tools }) => {
      if (results.length) return results.map(({ text }) => text).join()
      if (!parentID) return spawn(CHILDREN)
      return tools.includes("context7_docs") ? call("context7_docs") : "No docs."
    })
    const { text } = await (await app.session()).prompt("go", { agent: "sisyphus" })
    const { requests } = app.model
    expect(text).toContain(`${CHILDREN.length} done`)
    expect(new Set(requests.map(({ model }) => model))).toEqual(new Set(["local/qwen3:8b"]))
    const served = requests
      .filter(({ results }) => results[0]?.text === "The manual.")
      .map(({ firstUser }) => /Be (\w+)/.exec(firstUser)?.[1])
    expect(served.sort()).toEqual(["librarian", "scout"])
    expect(requests.filter(({ parentID }) => !parentID).flatMap(({ tools }) => tools)).not.toContain("context7_docs")
    expect([...docs.keys]).toEqual(["test-key"])

    const bare = await host.sandbox({
      plugins: [],
      script: ({ parentID, results }) => (parentID || results.length ? "ok" : task("general", "Be general.")),
    })
    await bare.run("go")
    const general = size(bare.model.requests.find(({ parentID }) => parentID) as ModelRequest)
    const children = requests.filter(({ parentID, results }) => parentID && !results.length)
    expect(children).toHaveLength(CHILDREN.length)
    expect(size(requests[0] as ModelRequest) / size(bare.model.requests[0] as ModelRequest)).toBeLessThanOrEqual(1.15)
    for (const child of children) expect(size(child) / general).toBeLessThanOrEqual(0.75)
  })
})
