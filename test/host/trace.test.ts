import { afterAll, describe, expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { allHosts, call, read, type Sandbox, type Session, until } from "../../harness/index.ts"
import { root } from "../../harness/paths.ts"
import { findProject } from "../../src/base/project.ts"
import { readMetadata } from "../../src/trace/files.ts"
import { inspectRequest } from "../../src/trace/inspect.ts"
import { readAllEntries } from "../../src/trace/timeline.ts"
import { startViewer } from "../../src/viewer/server.ts"
import { scratchFolder, writeFiles } from "../scratch.ts"
import { cli } from "../unit/trace/fixtures.ts"
import { answerTo, requestsOf, scriptTeam, sessionOf, spawnOrder } from "./team.ts"

const FORMATS = { openai: "openai-responses", anthropic: "anthropic", google: "google" }

const refusing = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  fetch: () => Response.json({ error: { type: "invalid_request_error", message: "Not today" } }, { status: 400 }),
})
afterAll(() => refusing.stop(true))

function addRefusingProviders(app: Sandbox): undefined {
  const file = join(app.configDir, "opencode.json")
  const config = JSON.parse(app.read(file))
  for (const name of Object.keys(FORMATS)) {
    config.enabled_providers.push(`my-${name}`)
    config.provider[`my-${name}`] = {
      npm: `@ai-sdk/${name}`,
      options: { baseURL: `${refusing.url}v1`, apiKey: "the-secret-key" },
      models: { main: { tool_call: true, limit: { context: 200_000, output: 8000 } } },
    }
  }
  app.write({ [file]: JSON.stringify(config) })
}

const storeOf = (app: Sandbox) => join(app.env.XDG_DATA_HOME, "opencode-ultra", "traces")

/** The agent's finished requests, once there are `count` of them. */
function recorded(folder: string, count: number) {
  return until(() => {
    const entries = existsSync(folder) ? readAllEntries(folder) : []
    const finished = entries.filter(({ purpose, ms }) => purpose === "agent" && ms !== undefined)
    return finished.length >= count && finished
  })
}

/** A file that is being replaced may be renamed between the listing and the reading. */
function everythingIn(folder: string, tries = 5): string {
  try {
    return [...new Bun.Glob("**").scanSync({ cwd: folder, absolute: true })]
      .map((path) => readFileSync(path, "utf8"))
      .join()
  } catch (error) {
    if (tries === 1) throw error
    return everythingIn(folder, tries - 1)
  }
}

async function trace(session: Session, text: string, expected: string) {
  await session.command("trace", text)
  await until(async () => (await session.messages()).some((message) => message.text.includes(expected)))
}

allHosts("tracing", (host, { policy, real }) => {
  describe("in a server", () => {
    const app = host.shared({}, addRefusingProviders)

    policy("is off at first, and /trace answers without a model", async () => {
      app.model.script(() => "Hi")
      const session = await app.session()
      await trace(session, "status", "Tracing is off.")
      await trace(session, "help", "-d global|local")
      expect(app.model.requests).toEqual([])
      await session.prompt("Hello")
      expect(existsSync(storeOf(app))).toBe(false)
    })

    test("keeps each request as the provider got it, with its stream and without the key", async () => {
      app.model.script(({ results }) =>
        results.length > 0
          ? { text: "It says Sample 日本語", dripMs: 5 }
          : { reasoning: "Look first.", calls: [read("README.md")] },
      )
      const session = await app.session()
      await trace(session, "on", "on globally")
      expect(await answerTo(session, "What does it say?")).toBe("It says Sample 日本語")
      await trace(session, "off", "Tracing is off.")

      const folder = join(storeOf(app), session.id)
      const [first, second] = (await recorded(folder, 2)).map(({ seq }) => inspectRequest([folder], seq))
      expect([first.record.request.body, second.record.request.body]).toEqual(
        app.model.requests.map(({ body }) => body),
      )
      expect(first.conversation.reply).toMatchObject([{ text: "Look first." }, { name: "read" }])
      expect(second.entry).toMatchObject({
        model: "a/main",
        gist: "It says Sample 日本語",
        usage: { input: 100 },
        problem: undefined,
      })
      expect(second.changes).toMatchObject({ droppedMessages: 0 })
      expect(second.changes.cacheBreak).toBeUndefined()
      expect(first.record.request.headers.authorization).toBe("[redacted]")
      expect(everythingIn(join(storeOf(app), ".."))).not.toContain("scripted-key")
    })

    policy("a session's switch records its children in the project, and no other session", async () => {
      scriptTeam(app, { child: () => "From the child" })
      const [session, other] = [await app.session(), await app.session()]
      await trace(session, "on -s -d local", "on for this session")
      await other.prompt("Hello")
      const child = sessionOf(await answerTo(session, spawnOrder([{ id: "child" }])), "child")

      const store = join(app.project, ".opencode", "traces")
      expect(await recorded(join(store, child), 1)).toMatchObject([{ agent: "hephaestus", gist: "From the child" }])
      expect(readMetadata(join(store, child))).toMatchObject({ parentID: session.id, task: { id: "child" } })
      expect(readMetadata(join(store, session.id)).children).toEqual([child])
      for (const folder of [store, storeOf(app)]) expect(existsSync(join(folder, other.id))).toBe(false)
      expect(app.git("status", "--porcelain")).toBe("")
    })

    test("the tool starts recording; a refusal and an abort are kept, and the abort reaches the provider", async () => {
      app.model.script(({ results }) => results[0]?.text ?? call("trace", { action: "on" }))
      const session = await app.session()
      expect(await answerTo(session, "Trace this")).toContain("on for this session")
      app.model.script(() => ({ error: { status: 400, body: { error: { message: "No good: scripted-key-a" } } } }))
      await session.prompt("Fail")
      const folder = join(storeOf(app), session.id)
      expect((await recorded(folder, 2))[1]).toMatchObject({ status: 400, problem: "No good: [redacted]" })

      app.model.script(() => ({ text: "Half an answer", hang: true }))
      await session.send("Hang")
      await until(() => inspectRequest([folder], readAllEntries(folder).at(-1).seq).stream?.includes("Half an answer"))
      await session.abort()
      await until(() => app.model.requests[0].signal.aborted)
      expect((await recorded(folder, 3)).at(-1)).toMatchObject({ gist: "Half an answer", problem: expect.any(String) })
    })

    real("a request that is stopped before its first byte has a record", async () => {
      app.model.script(() => new Promise<never>(() => {}))
      const session = await app.session()
      await trace(session, "on -s", "on for this session")
      await session.send("Say nothing")
      await until(() => app.model.requests.some(({ lastUser }) => lastUser.includes("Say nothing")))
      await session.abort()
      const folder = join(storeOf(app), session.id)
      const [entry] = await recorded(folder, 1)
      expect(entry).toMatchObject({ status: 0, problem: "Stopped before the response ended" })
      expect(JSON.stringify(inspectRequest([folder], entry.seq).conversation.messages)).toContain("Say nothing")
    })

    policy("the viewer shows a run with tracing off, and cancels one of its tasks", async () => {
      scriptTeam(app, { stuck: () => ({ hang: true }), quick: () => "Done." })
      process.env.XDG_DATA_HOME = app.env.XDG_DATA_HOME
      const viewer = await startViewer(findProject(app.project), 0)
      const api = async (path: string, method = "GET") =>
        (await fetch(viewer.address.replace("/?", `/api${path}?`), { method })).json()
      const report = answerTo(app.session(), spawnOrder([{ id: "stuck" }, { id: "quick" }]))
      await until(() => requestsOf(app, "stuck").length > 0)
      const [run] = await api("/runs")
      await api(`/runs/${run.id}/tasks/stuck/cancel`, "POST")
      expect(await report).toContain("## stuck: cancelled")
      expect((await api(`/runs/${run.id}`)).tasks).toMatchObject([
        { status: "cancelled" },
        { status: "done", report: "Done." },
      ])
      await viewer.stop()
    })

    real("what the host's OpenAI, Anthropic and Google packages send is read, without their keys", async () => {
      await trace(await app.session(), "on", "on globally")

      for (const [name, format] of Object.entries(FORMATS)) {
        const session = await app.session()
        await session.prompt("Which format? Trace it.", { model: `my-${name}/main` })
        const folder = join(storeOf(app), session.id)
        const { conversation } = inspectRequest([folder], (await recorded(folder, 1))[0].seq)
        expect(conversation).toMatchObject({ format, error: "Not today" })
        expect(conversation.messages[0].role).toBe("system")
        expect(JSON.stringify(conversation.messages.filter(({ role }) => role === "user"))).toContain("Which format?")
        expect(conversation.tools.find((tool) => tool.name === "trace").schema).toHaveProperty("properties.action")
      }
      expect(everythingIn(storeOf(app))).not.toContain("the-secret-key")
    })
  })

  real("opencode run saves its last response before it exits, on OpenCode 1 beneath a login plugin", async () => {
    const login = scratchFolder({
      "package.json": '{ "name": "login", "type": "module", "main": "index.js" }',
      "index.js": `const signed = (url, init) => {
          const headers = new Headers(init.headers)
          headers.set("authorization", "Bearer token-from-the-login")
          return fetch(url, { ...init, headers })
        }
        export default { id: "login", server: async () => ({ auth: { provider: "a", methods: [], loader: async () => ({ fetch: signed }) } }) }`,
    })
    const box = await host.sandbox({
      plugins: host.version === 1 ? [login, root] : [root],
      script: () => "The last words",
    })
    if (host.version === 1)
      writeFiles(box.env.XDG_DATA_HOME, {
        "opencode/auth.json": '{ "a": { "type": "api", "key": "stored-login-key" } }',
      })
    process.env.XDG_DATA_HOME = box.env.XDG_DATA_HOME
    await cli(box.project, "trace", "on", "-l")

    expect((await box.run("Hello")).stdout).toContain("The last words")
    const [request] = box.model.requests
    expect(readAllEntries(join(storeOf(box), request.sessionID)).map(({ gist }) => gist)).toContain("The last words")
    if (host.version === 1) expect(request.headers.get("authorization")).toBe("Bearer token-from-the-login")
    expect(everythingIn(storeOf(box))).not.toMatch(/token-from-the-login|stored-login-key|scripted-key/)
  })
})
