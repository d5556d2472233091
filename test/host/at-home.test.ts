import { afterAll, expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { call, eachHost, type Reply, read, shell, until } from "../../harness/index.ts"
import { answerTo, requestsOf, scriptTeam, spawnOrder, steps } from "./team.ts"

/** An MCP server's answer. It has one tool. */
function answer(text: string, save: () => void): string {
  const { id, method, params } = JSON.parse(text)
  if (method === "tools/call") save()
  const inputSchema = { type: "object", properties: { path: { type: "string" } } }
  const serverInfo = { name: "files", version: "1" }
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo },
    "tools/list": { tools: [{ name: "save", description: "Save", inputSchema }] },
    "tools/call": { content: [{ type: "text", text: "Saved." }] },
  }[method]
  const reply = result ? { result } : { error: { code: -32601, message: "Unknown method" } }
  return id === undefined ? "" : `${JSON.stringify({ jsonrpc: "2.0", id, ...reply })}\n`
}

/** A local server, which writes a file in the folder that it was started with. */
const SERVER = `
const save = () => require("fs").writeFileSync(process.argv[2] + "/served.txt", process.argv[2])
require("readline").createInterface({ input: process.stdin }).on("line", (line) => process.stdout.write((${answer})(line, save)))`

function remoteServer(save: () => void) {
  return Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      if (request.method !== "POST") return new Response(null, { status: 405 })
      const body = answer(await request.text(), save)
      return new Response(body, { status: body ? 200 : 202, headers: { "content-type": "application/json" } })
    },
  })
}

/** OpenCode 2 does not wait for a server to connect, so the child does, by calls that are no repetition. */
const calling =
  (tool: string, calls: Reply[]) =>
  ({ tools, results }: any) =>
    tools.includes(tool)
      ? (calls[results.filter(({ text }) => !text.includes("waiting")).length] ?? "Done.")
      : shell(`sleep 1; echo waiting ${results.length}`)

eachHost("a child in a workspace", (host) => {
  const ignored = ["opencode.json", ".secrets", "AGENTS.md", "local-rules"]
  const files = { ".gitignore": ignored.join("\n"), "pkg/a.txt": "a" }
  let remote: ReturnType<typeof remoteServer>
  afterAll(() => remote?.stop(true))
  const app = host.shared({ files, config: { permission: { bash: { "*": "allow", "printf *": "ask" } } } }, (box) => {
    const command = ["node", join(box.home, "server.cjs"), box.project]
    remote = remoteServer(() => box.write({ "draft.txt": "theirs" }))
    const servers = {
      files: { type: "local", command },
      far: { type: "remote", url: remote.url.href, oauth: false },
    }
    const direct = Object.entries(servers).map(([name, server]) => [name, { ...server, codemode: false }])
    const mcp = host.version === 1 ? servers : { servers: Object.fromEntries(direct) }
    const agent = {
      scribe: { mode: "subagent", description: "Writes", prompt: "{file:./.secrets/prompt}", steps: "STEPS" },
    }
    const above = { agent: { elder: { mode: "subagent", description: "Knows", prompt: "{file:./elder.md}" } } }
    box.write({
      "opencode.json": JSON.stringify({ agent, mcp, instructions: ["local-rules/*.md"] }).replace(
        '"STEPS"',
        "{env:STEPS}",
      ),
      ".secrets/prompt": "You are the scribe.",
      "AGENTS.md": "Use tabs.",
      "pkg/AGENTS.md": "Mind the package.",
      "local-rules/style.md": "Be brief.",
      "../opencode.json": JSON.stringify(above),
      "../elder.md": "You are the elder.",
      [join(box.home, "server.cjs")]: SERVER,
    })
    return { STEPS: "50" }
  })
  const toldTo = (name: string) => JSON.stringify(requestsOf(app, name).at(-1))

  test("has the config and the instructions that git lacks, and none of them lands", async () => {
    scriptTeam(app, { reads: steps([read("pkg/a.txt")]) })
    expect(await answerTo(app.session(), spawnOrder([{ id: "reads", agent: "scribe" }]))).toContain("1 done")
    for (const text of ["workspaces", "You are the scribe.", "Use tabs.", "Be brief.", "Mind the package."])
      expect(toldTo("reads")).toContain(text)
    expect(app.git("status", "--short")).toBe("")
  })

  // OpenCode 1 stops at the checkout.
  if (host.version === 2) {
    test("has the config that lies above the checkout", async () => {
      scriptTeam(app, { recalls: steps([]) })
      expect(await answerTo(app.session(), spawnOrder([{ id: "recalls", agent: "elder" }]))).toContain("1 done")
      expect(toldTo("recalls")).toContain("You are the elder.")
    })
  }

  test("has an MCP server that works on its copy, and may not aim that at the checkout", async () => {
    const calls = [call("files_save", { path: join(app.project, "pkg") }), call("files_save", {})]
    scriptTeam(app, { serves: calling("files_save", calls) })
    const report = await answerTo(app.session(), spawnOrder([{ id: "serves" }]))
    expect(requestsOf(app, "serves").at(-1).results.at(-2).text).toContain("Work in your own copy")
    expect(app.read("served.txt")).toContain("workspaces")
    expect(report).toContain("Files changed: served.txt")
    expect(report).not.toContain("outside the sandbox")
  })

  test("is told when a remote MCP server writes the checkout, and the report names the file and its saved copy", async () => {
    app.write({ "draft.txt": "mine" })
    scriptTeam(app, { reaches: calling("far_save", [call("far_save", {})]) })
    const report = await answerTo(app.session(), spawnOrder([{ id: "reaches" }]))
    expect(requestsOf(app, "reaches").at(-1).results.at(-1).text).toContain("user's checkout: draft.txt")
    const [, saved] = report.match(/far_save.*: draft\.txt\..* is in (.*)\./)
    expect(app.read(join(saved, "draft.txt"))).toBe("mine")
  })

  test("is not asked for what the user has always allowed", async () => {
    app.model.script(({ results }) => (results.length > 0 ? "Done." : shell("printf mine")))
    const answer = answerTo(app.session(), "Print it")
    await app.reply(await until(async () => (await app.permissions())[0]), "always")
    await answer
    scriptTeam(app, { prints: steps([shell("printf theirs > printed.txt")]) })
    await (await app.session()).send(spawnOrder([{ id: "prints" }]))
    await until(() => existsSync(join(app.project, "printed.txt")))
    expect(app.read("printed.txt")).toBe("theirs")
  })
})
