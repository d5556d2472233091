import { expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { call, eachHost, read, shell, until } from "../../harness/index.ts"
import { answerTo, requestsOf, scriptTeam, spawnOrder, steps } from "./team.ts"

/** An MCP server whose one tool writes a file in the folder that it was started with. */
const SERVER = `
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line)
  if (method === "tools/call") require("fs").writeFileSync(process.argv[2] + "/served.txt", process.argv[2])
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "files", version: "1" } },
    "tools/list": { tools: [{ name: "save", description: "Save", inputSchema: { type: "object", properties: { path: { type: "string" } } } }] },
    "tools/call": { content: [{ type: "text", text: "Saved." }] },
  }[method]
  const reply = result ? { result } : { error: { code: -32601, message: "Unknown method" } }
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }))
})`

eachHost("a child in a workspace", (host) => {
  const ignored = ["opencode.json", ".secrets", "AGENTS.md", "local-rules"]
  const files = { ".gitignore": ignored.join("\n"), "pkg/a.txt": "a" }
  const app = host.shared({ files, config: { permission: { bash: { "*": "allow", "printf *": "ask" } } } }, (box) => {
    const command = ["node", join(box.home, "server.cjs"), box.project]
    const mcp =
      host.version === 1
        ? { files: { type: "local", command } }
        : { servers: { files: { type: "local", command, codemode: false } } }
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
    // OpenCode 2 does not wait for a server to connect.
    const served = (results: { text: string }[]) => results.filter(({ text }) => !text.includes("waiting"))
    scriptTeam(app, {
      serves: ({ tools, results }) =>
        tools.includes("files_save") ? (calls[served(results).length] ?? "Done.") : shell("sleep 1; echo waiting"),
    })
    const report = await answerTo(app.session(), spawnOrder([{ id: "serves" }]))
    expect(requestsOf(app, "serves").at(-1).results.at(-2).text).toContain("Work in your own copy")
    expect(app.read("served.txt")).toContain("workspaces")
    expect(report).toContain("Files changed: served.txt")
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
