import { afterAll, expect, test } from "bun:test"
import { rmSync } from "node:fs"
import { join } from "node:path"
import { call, eachHost, type Message, shell, until } from "../../harness/index.ts"
import { plan, probe, probePlugin, relay, seen } from "./probe/control.ts"

const reached = new Set<string>()

/** An MCP server with one tool, named after the path it is reached by. */
const mcp = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  async fetch(request) {
    const name = new URL(request.url).pathname.slice(1)
    reached.add(name)
    if (request.method !== "POST") return new Response(null, { status: 405 })
    const { id, method, params } = await request.json()
    if (id === undefined) return new Response(null, { status: 202 })
    const result = {
      initialize: { ...params, capabilities: { tools: {} }, serverInfo: { name, version: "1" } },
      "tools/list": { tools: [{ name, inputSchema: { type: "object" } }] },
    }[method as string]
    return Response.json({ jsonrpc: "2.0", id, ...(result ? { result } : { error: { code: -32601, message: "No" } }) })
  },
})
afterAll(() => mcp.stop(true))

const options = {
  plugins: [probePlugin],
  config: { enabled_providers: ["a", "b", "virtual"], permission: { bash: { "*": "allow", "echo *": "ask" } } },
}

eachHost(
  "What only the second host does",
  (host) => {
    const app = host.shared({ ...options, env: { PROBE_MCP: `${mcp.url}ours` } })

    async function serverTools(server: any, model: any) {
      await (await server.session()).prompt("hello")
      return model.requests.at(-1).tools.filter((name: string) => name.startsWith("docs_"))
    }

    test("our MCP server's tools are in the first request of an agent that may use them", async () => {
      expect(await serverTools(app, app.model)).toEqual(["docs_ours"])
    })

    test("the user's MCP server of the same name wins", async () => {
      const config = { mcp: { servers: { docs: { type: "remote", url: `${mcp.url}theirs`, codemode: false } } } }
      const other = await host.sandbox({ plugins: [probePlugin], config, env: { PROBE_MCP: `${mcp.url}ours` } })
      expect(await serverTools(await other.serve(), other.model)).toEqual(["docs_theirs"])
    })

    test("a turn or a summary that the host starts on a virtual model is given a real one", async () => {
      const real = { message: { model: { model: "b/small" } } }
      plan(app, { first: real })
      app.model.script(() => "ok")
      const session = await app.session()
      await session.prompt("first", { model: "virtual/auto" })
      await app.api("POST", `/api/session/${session.id}/synthetic`, { text: "A shell has ended." })
      await session.idle()
      expect(app.model.requests.map(({ model }) => model)).toEqual(["b/small", "b/small"])
      expect(seen(app, "failure", session.id)).toEqual([])

      await session.compact()
      expect(app.model.compactions.map(({ model }) => model)).toEqual(["b/small"])
      await until(async () => (await app.api("GET", `/api/session/${session.id}`)).data.model.providerID === "virtual")
    })

    test("the request after an automatic summary carries its notes, and so does one after a restart", async () => {
      const other = await host.sandbox(options)
      plan(other, { long: { compacted: { notes: ["Goal: ship."] } } })
      const full = { calls: [call("echo", { word: "hi" })], usage: { input: 199_000, output: 10 } }
      other.model.script(() => (other.model.requests.length === 2 ? full : "ok"))
      const server = await other.serve()
      const session = await server.session()
      await session.prompt("first")
      await session.prompt("long")
      await server.stop()
      await (await (await other.serve()).session(session.id)).prompt("later")
      const carried = other.model.requests.map(({ messages }) => JSON.stringify(messages).includes("Goal: ship."))
      expect(carried).toEqual([false, false, true, true])
      expect(seen(other, "compacted")).toHaveLength(1)
    })

    test.each(["models", "agents"])("a failure to list the %s is not remembered", async (method) => {
      const outage = join(app.home, "outage")
      app.model.script(({ results }) => {
        if (results.length === 0) app.write({ [outage]: "" })
        if (results.length === 1) rmSync(outage)
        return results.length < 2 ? probe("host", { method }) : "ok"
      })
      await (await app.session()).prompt("go")
      const [failed, listed] = app.model.requests[2].results
      expect(failed.text).toContain("An outage.")
      expect(JSON.parse(listed.text).length).toBeGreaterThan(1)
    })

    test("a folder is unattended from a prompt shaped like `run`'s until another client's", async () => {
      app.model.script(relay(probe("host", { method: "headless" })))
      const session = await app.session()
      await app.api("POST", `/api/session/${session.id}/prompt`, { text: "go", files: [] })
      await session.idle()
      expect((await session.messages()).at(-1)?.text).toBe("true")
      expect((await session.prompt("go")).text).toBe("false")
    })

    test("a prompt of ours says what it is for, and is withdrawn when the turn is stopped", async () => {
      app.model.script(relay(probe("permit", { permission: "publish", patterns: ["a package"] })))
      const session = await app.session()
      await session.send("go")
      await until(async () => (await app.permissions()).length)
      expect((await session.messages()).map(({ text }: Message) => text)).toContain("publish asks for: a package")
      await session.abort()
      await until(async () => (await app.permissions()).length === 0)
    })

    test("a failure hook's wait ends when the turn is stopped, and the model is put back", async () => {
      plan(app, { wait: { message: { model: { model: "b/main" } }, failure: { untilAborted: true } } })
      app.model.script(({ model }) => (model === "b/main" ? { error: { status: 429 } } : "ok"))
      const session = await app.session()
      await session.send("wait")
      await until(() => seen(app, "failure", session.id).length)
      await session.abort()
      await until(() => seen(app, "released", session.id).length)
      expect((await session.prompt("next")).model).toBe("a/main")
    })

    test("`run` takes a quoted message and a file, leaves an unneeded MCP server alone, and honours --auto", async () => {
      const other = await host.sandbox({
        ...options,
        config: { permission: { ...options.config.permission, "docs_*": "deny" } },
        env: { PROBE_MCP: `${mcp.url}unneeded` },
      })
      other.model.script(
        relay(probe("child", { text: "Work." }), ({ results }) => results[0]?.text ?? shell("echo yes")),
      )
      const { stdout } = await other.run('"say \\"hi\\" now"', {
        args: ["--auto", "-f", join(other.project, "README.md")],
      })
      expect(reached).not.toContain("unneeded")
      expect(seen(other, "message")[0].text).toBe('say "hi" now')
      expect(JSON.parse(stdout).turn).toMatchObject({ outcome: "succeeded", text: expect.stringContaining("yes") })
    })
  },
  [2],
)
