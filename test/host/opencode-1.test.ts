import { afterAll, expect, test } from "bun:test"
import { existsSync, readdirSync } from "node:fs"
import { join } from "node:path"
import { call, eachHost, type Script, until, write } from "../../harness/index.ts"
import { openTerminal, tmux } from "../../harness/terminal.ts"
import { findProject, projectPointer } from "../../src/base/project.ts"
import { plan, probe, probePlugin, relay, seen } from "./probe/control.ts"

const mcpCalls: string[] = []
const mcp = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  async fetch(request) {
    if (request.method !== "POST") return new Response(null, { status: 405 })
    const { id, method, params } = await request.json()
    mcpCalls.push(method)
    const result = {
      initialize: { ...params, capabilities: { tools: {} }, serverInfo: { name: "docs", version: "1" } },
      "tools/list": { tools: [{ name: "find", inputSchema: { type: "object" } }] },
      "tools/call": { content: [{ type: "text", text: "A page." }] },
    }[method as string]
    return result ? Response.json({ jsonrpc: "2.0", id, result }) : new Response(null, { status: 202 })
  },
})

/** Anthropic's format ends a text before the tool call after it begins, and reports errors inside the stream. */
const anthropicReplies: object[][] = []
const anthropic = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  fetch: () =>
    new Response(
      (async function* () {
        const start = { type: "message_start", message: { id: "m", model: "claude", usage: { input_tokens: 1 } } }
        for (const event of [start, ...(anthropicReplies.shift() ?? [])] as any[]) {
          yield `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`
          await Bun.sleep(30)
        }
      })() as any,
      { headers: { "content-type": "text/event-stream" } },
    ),
})
const block = (index: number, content_block: object, delta: object) => [
  { type: "content_block_start", index, content_block },
  { type: "content_block_delta", index, delta },
  { type: "content_block_stop", index },
]
const textBlock = (text: string) => block(0, { type: "text", text: "" }, { type: "text_delta", text })
const ending = (stop_reason: string) => [
  { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 1 } },
  { type: "message_stop" },
]

afterAll(() => Promise.all([mcp.stop(true), anthropic.stop(true)]))

const claude = {
  npm: "@ai-sdk/anthropic",
  options: { baseURL: anthropic.url.href, apiKey: "x" },
  models: { claude: {} },
}
const failOver = { failure: { recovery: { action: "continue", model: { model: "b/main" } } } }

eachHost(
  "The adapter",
  (host) => {
    const app = host.shared({
      plugins: [probePlugin],
      env: {
        PROBE_MCP: mcp.url.href,
        OPENCODE_PRINT_LOGS: "1",
        OPENCODE_CONFIG_CONTENT: JSON.stringify({ provider: { c: claude } }),
      },
      config: { model: undefined, enabled_providers: ["a", "b", "c"], permission: { bash: { "deploy *": "ask" } } },
      files: { ".opencode/rules.md": "Be kind.\n" },
    })

    async function turn(text: string, script: Script = () => "ok", choice = {}) {
      app.model.script(script)
      const session = await app.session()
      return { session, id: session.id, answer: await session.prompt(text, choice) }
    }

    test("connects an MCP server only for an agent that may use it, and puts its output to the hooks", async () => {
      await turn("hello", undefined, { agent: "reader" })
      expect(mcpCalls).toEqual([])
      plan(app, { look: { afterTool: { output: "Shortened." } } })
      const { id, answer } = await turn("look", relay(call("docs_find")))
      expect(seen(app, "afterTool", id)).toMatchObject([{ tool: "docs_find", output: "A page." }])
      expect(answer.text).toBe("Shortened.")
    })

    test("knows the model that the host falls back on when its config names none", async () => {
      const { answer } = await turn("go", relay(probe("host", { method: "defaults" })))
      expect(JSON.parse(answer.text)).toEqual({ agent: "chief", model: app.model.requests[0].model })
    })

    test("compacts on the latest real model when the picker shows a virtual one", async () => {
      const real = { message: { model: { model: "b/small" } }, compacted: { notes: ["Goal: ship."] } }
      plan(app, { first: real, next: real })
      const { session, id } = await turn("first", undefined, { model: "virtual/auto" })
      await app.api("POST", `/session/${id}/summarize`, { providerID: "virtual", modelID: "auto" })
      expect(app.model.compactions).toMatchObject([{ model: "b/small", lastUser: expect.stringContaining("first") }])

      expect((await session.prompt("next")).text).toBe("ok")
      expect(JSON.stringify(app.model.requests[1].messages)).toMatch(/Goal: ship.*## Objective.*next/)
      expect(seen(app, "compacted", id)).toHaveLength(1)
      expect(seen(app, "message", id).at(-1).selected.model).toEqual({ model: "virtual/auto" })
      expect((await session.messages()).filter(({ error }) => error)).toEqual([])
    })

    test("`opencode run` prints a command's own answer", async () => {
      app.model.script(() => "ok")
      const { stdout } = await app.run("more", { args: ["--command", "tell"] })
      expect(stdout).toBe("Told: more\n")
      expect([...app.model.requests, ...app.model.titles]).toEqual([])
    })

    test("a command's text stays text", async () => {
      app.model.script(() => "ok")
      const text = "!`touch ran` $& $1"
      await (await app.session()).command("pass", text)
      expect(app.model.requests[0].lastUser).toContain(`passed ${text}`)
      expect(existsSync(join(app.project, "ran"))).toBe(false)
    })

    test("a refusal that sounds temporary is not retried for a minute", async () => {
      plan(app, { out: { failure: { recovery: { action: "stop", message: "Rate limit (429) until noon." } } } })
      const { id, answer } = await turn("out", () => ({ error: { status: 429 } }))
      expect(answer.error).toBe("APIError: Rate limit (429) until noon.")
      expect(app.model.requests).toHaveLength(1)
      expect(seen(app, "aborted", id)).toEqual([])
    })

    test("half an answer does not reach the next model", async () => {
      plan(app, { cut: failOver })
      await turn("cut", ({ model }) => (model === "b/main" ? "Whole." : { text: "Half an", broken: true }))
      expect(app.model.requests[1].messages.slice(1)).toEqual([{ role: "user", text: "cut" }])
    })

    test("an abort while the host waits to retry is an abort", async () => {
      app.model.script(() => ({ error: { status: 429, headers: { "retry-after": "3600" } } }))
      const session = await app.session()
      await session.send("go")
      await until(async () => (await app.api("GET", "/session/status"))[session.id]?.type === "retry")
      await session.abort()
      await session.idle()
      await until(() => seen(app, ["aborted", "idle"], session.id).length)
      expect(seen(app, ["aborted", "idle"], session.id)).toMatchObject([{ name: "aborted" }])
    })

    test("text before a tool call does not end the turn, and a turn without text does end", async () => {
      plan(app, { quiet: { idle: { continuation: "Go on." } } })
      const { id } = await turn("quiet", ({ results, lastUser }) => {
        if (lastUser === "Go on.") return "Finished."
        return results.length > 0 ? { reasoning: "Hm." } : { text: "First.", calls: [call("echo", { word: "hi" })] }
      })
      await until(() => seen(app, "idle", id).length === 2)
      expect(seen(app, "idle", id).map(({ answer }) => answer)).toEqual(["", "Finished."])
    })

    test("finds the end of a turn in Anthropic's format", async () => {
      plan(app, { go: { idle: { continuation: "Go on." } } })
      const use = { type: "tool_use", id: "t", name: "echo", input: {} }
      const echo = block(1, use, { type: "input_json_delta", partial_json: '{"word":"hi"}' })
      anthropicReplies.push(
        [...textBlock("First."), ...echo, ...ending("tool_use")],
        [...textBlock('It says "type":"tool_use".'), ...ending("end_turn")],
        [...textBlock("Finished."), ...ending("end_turn")],
      )
      const { id } = await turn("go", undefined, { model: "c/claude" })
      expect(seen(app, "idle", id).map(({ answer }) => answer)).toEqual(['It says "type":"tool_use".', "Finished."])
    })

    test("fails over on an error inside Anthropic's stream", async () => {
      plan(app, { cut: failOver })
      const error = { type: "error", error: { type: "overloaded_error", message: "Overloaded" } }
      anthropicReplies.push([...textBlock("Half an").slice(0, 2), error])
      const { id, answer } = await turn("cut", () => "Whole.", { model: "c/claude" })
      expect(answer.text).toBe("Whole.")
      expect(seen(app, "failure", id)).toMatchObject([
        { failure: { message: "Overloaded", body: JSON.stringify(error) } },
      ])
      expect(app.model.requests[0].messages.slice(1)).toEqual([{ role: "user", text: "cut" }])
    })

    test("a command answers during a turn without adding a step to it", async () => {
      const { promise: answer, resolve: finish } = Promise.withResolvers<string>()
      app.model.script(() => answer)
      const session = await app.session()
      await session.send("go")
      await until(() => app.model.requests.length)
      const told = session.command("tell", "now")
      await until(async () => (await session.messages()).some(({ text }) => text === "Told: now"))
      finish("Done.")
      await told
      expect(app.model.requests).toHaveLength(1)
    })

    test("progress shows on the running call, and leaves its arguments as they were", async () => {
      const { session } = await turn("go", relay(call("echo", { word: "hi" })))
      const calls = async () => (await session.messages()).flatMap(({ tools }) => tools)
      expect((await calls())[0]).toMatchObject({ status: "completed", title: "saying hi" })
      expect((await calls())[0].args).toEqual({ word: "hi" })

      app.model.script(() => call("echo", { word: "forever" }))
      await session.send("again")
      await until(async () => (await calls())[1]?.args.progress === "saying forever")
      await session.abort()
    })

    const commands = ["deploy one && deploy two", "deploy three"]
    const request = { permission: "bash", patterns: ["deploy one"], metadata: { command: commands.join("\n") } }

    test.each([
      ["while it runs", undefined],
      ["as it returns", 0],
      ["after it returned", 300],
    ])("a call that asks for the shell %s has the command among its arguments until the answer", async (_, later) => {
      app.model.script(relay(probe("permit", { ...request, later })))
      const session = await app.session()
      const use = async () => (await session.messages()).flatMap(({ tools }) => tools)[0]
      await session.send("go")
      const ask = await until(async () => (await app.permissions())[0])
      if (later !== undefined) await session.idle()
      await until(async () => (await use()).args.command === request.metadata.command)
      await app.reply(ask, "once")
      await session.idle()
      await until(async () => !(await use()).args.command)
      expect(await use()).toMatchObject({ status: "completed", args: { json: expect.any(String) } })
    })

    test.skipIf(!tmux)("the TUI's prompt for the shell shows each command", async () => {
      const other = await host.sandbox({ plugins: [probePlugin], config: { permission: { bash: "ask" } } })
      other.model.script(relay(probe("permit", request)))
      using terminal = openTerminal(other, 100)
      await terminal.see("Chief")
      await terminal.enter("check it")
      expect(await terminal.see("Shell command", `$ ${commands[0]}`)).toMatch(/\$ deploy one.*\n.*deploy three/)
    })

    test("a client that adopts the first message's changes does not keep them", async () => {
      plan(app, { first: { message: { agent: "deputy", model: { model: "a/main", variant: "max" } } } })
      const { session, id } = await turn("first", undefined, { agent: "chief", model: "a/main" })
      await session.prompt("second", { agent: "deputy", model: "a/main", variant: "max" })
      await session.prompt("third", { agent: "deputy", model: "a/main", variant: "low" })
      expect(seen(app, "request", id).map(({ agent, model }) => [agent, model.variant])).toEqual([
        ["deputy", "max"],
        ["chief", undefined],
        ["chief", "low"],
      ])
    })

    test("where there is no Bun, the user is told once, and the chat goes on as it was", async () => {
      const bare = await host.sandbox({ plugins: [join(import.meta.dir, "without-bun")] })
      bare.model.script(() => "ok")
      const session = await (await bare.serve()).session()
      const notices = async () => (await session.messages()).filter(({ text }) => text.includes("is off here"))
      await session.prompt("first", { agent: "plan", model: "b/main" })
      await until(async () => (await notices()).length)
      expect((await session.prompt("second")).text).toBe("ok")
      await session.idle()
      expect(await notices()).toHaveLength(1)
      expect(bare.model.requests.map(({ model }) => model)).toEqual(["b/main", "b/main"])
      expect(JSON.stringify(bare.model.requests)).not.toContain("is off here")
    })

    test("a worktree with a .opencode folder gets no install, and git sees nothing of that", async () => {
      const directory = join(app.home, "worktree")
      app.git("worktree", "add", "--detach", directory)
      app.write({ [projectPointer(directory)]: JSON.stringify(findProject(app.project)) })
      app.write({ [join(directory, ".opencode/agents/local.md")]: "---\ndescription: Local\n---\nYou are local.\n" })
      app.git("-C", directory, "add", ".opencode/agents")
      app.git("-C", directory, "commit", "--message=Add an agent")
      const work: Script = ({ results }) => (results.length > 0 ? "Done." : write("made.txt", "here"))
      const { answer } = await turn("go", relay(probe("child", { text: "Work.", agent: "local", directory }), work))

      expect(JSON.parse(answer.text).turn).toEqual({ outcome: "succeeded", text: "Done." })
      expect(app.model.requests[1].system).toContain("You are local.")
      expect(app.git("-C", directory, "status", "--porcelain")).toBe("?? made.txt")
      expect(readdirSync(join(directory, ".opencode", "node_modules"))).toEqual([".gitignore"])
      expect(app.output()).toContain(directory)
      expect(app.output()).not.toContain("dependency install failed")
      await turn("go", relay(probe("host", { method: "release", args: [directory] })))
      expect(app.model.requests[1].results[0].text).toBe("true")
    })
  },
  [1],
)
