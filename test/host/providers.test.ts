import { beforeEach, expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { startCli } from "../../harness/cli.ts"
import { eachHost, type Reply, read, type Sandbox, type Script, shell, until } from "../../harness/index.ts"
import { root } from "../../harness/paths.ts"
import { inspectRequest } from "../../src/trace/inspect.ts"
import { readAllEntries } from "../../src/trace/timeline.ts"
import { configure, inAnotherProcess, limited, shows, transcript } from "./routing/helpers.ts"
import { answerTo, order, requestsOf, scriptTeam, sessionOf, spawnOrder } from "./team.ts"

const providers = ["claude", "gemini", "gpt", "socket", "router"]
const priced = { extra: { reasoning: true, cost: { input: 10, output: 50, cache_read: 1 } } }
const names = [...providers.flatMap((id) => [`${id}/m`, `${id}/bad`]), "github-copilot-test/m", "hidden/m"]
const models = { "a/main": {}, ...Object.fromEntries(names.map((name) => [name, priced])) }

/** It costs $0.0078: 200 new tokens at $10 a million, 800 cached ones at $1, and 100 of output at $50. */
const usage = { input: 1000, cached: 800, output: 100, reasoning: 60 }
const looking = { reasoning: "Look first.", text: "Looking.", calls: [read("README.md"), read("README.md")], usage }
const answer = { reasoning: "That is all.", text: "Finished.", usage }
const oneOnEach = providers.map((id) => ({ id, agent: "explore", model: `${id}/m` }))

function scriptEach(app: Sandbox, child: Script) {
  scriptTeam(app, Object.fromEntries(providers.map((id) => [id, child])))
}

function costOf(report: string, id: string): number {
  return Number(report.match(new RegExp(`## ${id}:.*\\n.* · \\$([\\d.]+)`))?.[1])
}

function traceFolder(app: Sandbox, sessionID = "none"): string {
  return join(app.env.XDG_DATA_HOME, "opencode-ultra", "traces", sessionID)
}

async function traced(app: Sandbox, sessionID: string, count: number) {
  const folder = traceFolder(app, sessionID)
  const entries = await until(() => {
    const ended = (existsSync(folder) ? readAllEntries(folder) : []).filter(({ ms }) => ms !== undefined)
    return ended.length >= count && ended
  })
  return entries.map(({ seq }) => inspectRequest([folder], seq))
}

eachHost("strict providers", (host) => {
  const plugins = host.version === 1 ? [root, join(import.meta.dir, "own-transport")] : [root]
  const app = host.shared({ models, plugins })
  const onHealth = (code: string) => inAnotherProcess(app, "health", code)
  const tracedSession = async () => {
    const session = await app.session()
    await session.command("trace", "on -s")
    return session
  }
  beforeEach(() => {
    configure(app, {})
    onHealth("for (const { model } of health.allHealth()) health.markHealthy(model)")
  })

  test("a child on each is priced and traced, with its cached and reasoning tokens", async () => {
    scriptEach(app, ({ results }) => (results.length > 0 ? answer : looking))
    const report = await answerTo(tracedSession(), spawnOrder(oneOnEach))
    expect(app.model.refusals).toEqual([])
    for (const id of providers) {
      expect([id, costOf(report, id)]).toEqual([id, 0.0156])
      const [, { conversation, entry, record }] = await traced(app, sessionOf(report, id), 2)
      expect(entry).toMatchObject({ model: `${id}/m`, gist: "Finished.", problem: undefined })
      // Anthropic does not say how much of the output was reasoning.
      expect(entry.usage).toMatchObject({
        input: 1000,
        cacheRead: 800,
        output: 100,
        reasoning: id === "claude" ? 0 : 60,
      })
      const kinds = conversation.messages.flatMap(({ parts }) => parts.map(({ kind }) => kind))
      expect(kinds.filter((kind) => kind.startsWith("tool")).join()).toBe("tool-call,tool-call,tool-result,tool-result")
      expect(JSON.stringify(record)).not.toContain("scripted-key")
    }
    // Only OpenCode 2 uses the socket, and compresses.
    expect("previous_response_id" in requestsOf(app, "socket")[1].body).toBe(host.version === 2)
    expect(requestsOf(app, "gpt")[0].headers.has("content-encoding")).toBe(host.version === 2)
  })

  const usedUp = { error: { code: 403, message: "Key limit exceeded" } }
  const halfAnswer = { reasoning: "Hm.", text: "Half an" }
  // A busy host would take a stream that breaks at once for a failed connection.
  const hasBegun = (sessionID?: string) => until(() => existsSync(join(traceFolder(app, sessionID), "2.json")))
  // Each fault moves the work another distance along the list, so that every provider gets every other's history.
  test.each<[string, number, Script, string]>([
    ["a rate limit", 1, () => limited(500), "rate-limit 500"],
    ["a used-up key", 2, () => ({ error: { status: 403, body: usedUp } }), "quota 3600"],
    ["an error inside the stream", 3, () => ({ ...halfAnswer, lateError: 503 }), "outage 2"],
    ["a broken stream", 4, ({ sessionID }) => ({ ...halfAnswer, broken: hasBegun(sessionID) }), "stream 2"],
  ])("after %s on each, another carries the turn on", async (_, distance, fault, health) => {
    const spareOf = (id: string) => `${providers[(providers.indexOf(id) + distance) % providers.length]}/m`
    configure(app, {
      categories: Object.fromEntries(providers.map((id) => [id, { models: [`${id}/bad`, spareOf(id)] }])),
    })
    scriptEach(app, (asked) =>
      asked.model.endsWith("/m") ? answer : asked.results.length > 0 ? fault(asked) : looking,
    )
    const report = await answerTo(
      tracedSession(),
      spawnOrder(providers.map((id) => ({ id, agent: "explore", category: id }))),
    )

    expect(app.model.refusals).toEqual([])
    expect(report).toContain("5 done")
    for (const id of providers) {
      expect(requestsOf(app, id).map(({ model }) => model)).toEqual([`${id}/bad`, `${id}/bad`, spareOf(id)])
      // A refused request is free, and half an answer is not.
      expect([id, costOf(report, id) > 0.0156]).toEqual([id, /outage|stream/.test(health)])
    }
    const list = "health.allHealth().map(({ health: { kind, until, at } }) => kind + ' ' + (until - at) / 1000)"
    expect(JSON.parse(onHealth(`console.log(JSON.stringify(${list}))`))).toEqual(providers.map(() => health))
  })

  test("a good answer from each closes its breaker", async () => {
    const outages =
      "for (const ago of [400, 300, 200]) health.recordSetback(model, 'outage', undefined, Date.now() - ago * 1000)"
    const openOnes = "console.log(health.allHealth().filter((each) => each.health.open).length)"
    expect(onHealth(`for (const { model } of ${JSON.stringify(oneOnEach)}) ${outages}; ${openOnes}`)).toBe("5\n")
    scriptEach(app, () => answer)
    expect(await answerTo(app.session(), spawnOrder(oneOnEach))).toContain("5 done")
    expect(onHealth(openOnes)).toBe("0\n")
  })

  test("a step that is cancelled is paid for, and traced as far as it came", async () => {
    const half = { text: "word ".repeat(800), hang: true, usage }
    const busy = { calls: [shell("echo > started; sleep 60")], usage }
    scriptTeam(app, { ...Object.fromEntries(providers.map((id) => [id, () => half])), busy: () => busy })
    configure(app, { background_task: { defaultConcurrency: 6 } })
    const pending = answerTo(
      tracedSession(),
      spawnOrder([...oneOnEach, { id: "busy", isolate: false, model: "claude/m" }]),
    )
    const streamed = (id: string) => existsSync(join(traceFolder(app, requestsOf(app, id)[0]?.sessionID), "1.sse"))
    await until(() => providers.every(streamed) && existsSync(join(app.project, "started")))
    const [{ id: run }] = JSON.parse((await startCli(app, ["runs", "--json"]).ended).stdout)
    await answerTo(app.session(), order("agent_runs", { action: "cancel", run }))
    const report = await pending

    expect(costOf(report, "busy")).toBe(0.0078)
    // Anthropic counts the input at once, and 1,000 tokens of output are measured.
    expect(costOf(report, "claude")).toBe(0.0528)
    for (const id of providers.slice(1)) {
      const tokens = JSON.stringify(requestsOf(app, id)[0].body).length / 4
      expect(costOf(report, id)).toBeCloseTo((tokens * 10 + 1000 * 50) / 1e6, 2)
      const [{ entry }] = await traced(app, sessionOf(report, id), 1)
      expect(entry.gist).toStartWith("word word")
      expect(entry.problem).toBeString()
    }
  })

  test("broken answers use a budget up", async () => {
    configure(app, { categories: { both: { models: ["socket/bad", "claude/bad", "gemini/m"] } } })
    scriptTeam(app, { w: () => ({ text: "word ".repeat(8000), lateError: 503 }) })
    const report = await answerTo(app.session(), spawnOrder([{ id: "w", category: "both" }], { budgetUsd: 0.9 }))
    expect(report).toContain("## w: failed (budget)")
    expect(requestsOf(app, "w").map(({ model }) => model)).toEqual(["socket/bad", "claude/bad"])
  })

  test("a request too large for an account moves or fails at once, and the model stays healthy", async () => {
    const body = { error: { code: "rate_limit_exceeded", message: "Request too large for m on tokens per min (TPM)" } }
    configure(app, { categories: { both: { models: ["socket/bad", "gpt/m"] } } })
    scriptEach(app, ({ model }) => (model.endsWith("/m") ? answer : { error: { status: 429, body } }))
    const both = [
      { id: "socket", category: "both" },
      { id: "gpt", model: "gpt/bad" },
    ]
    const report = await answerTo(app.session(), spawnOrder(both))
    expect(report).toMatch(/## socket: done[\s\S]*## gpt: failed \(model\).*fewer tokens a minute/)
    expect(requestsOf(app, "gpt")).toHaveLength(1)
    expect(onHealth("console.log(health.allHealth().length)")).toBe("0\n")
  })

  test("Copilot is told which requests the user did not send", async () => {
    const released = Promise.withResolvers<Reply>()
    scriptTeam(app, { w: () => released.promise })
    const session = await app.session()
    const choice = { model: "github-copilot-test/m" }
    await session.prompt(spawnOrder([{ id: "w", model: "a/main" }], { background: true }), choice)
    released.resolve("The result.")
    await shows(session, "Heard:")
    await session.idle()
    await session.prompt("Thanks", choice)
    const turns = app.model.requests.filter(({ model, results }) => model === choice.model && results.length === 0)
    expect(turns.map(({ headers }) => headers.get("x-initiator"))).toEqual([null, "agent", null])
  })

  test.if(host.version === 2)("a socket that has lost the conversation gets it again, with no failover", async () => {
    const error = { type: "invalid_request_error", code: "previous_response_not_found", message: "Not found" }
    const lost = { error: { status: 400, body: { error } } }
    configure(app, { categories: { both: { models: ["socket/m", "gpt/m"] } } })
    scriptTeam(app, {
      w: ({ body, results }) => (body.previous_response_id ? lost : results.length ? answer : looking),
    })
    const report = await answerTo(app.session(), spawnOrder([{ id: "w", category: "both" }]))
    expect(requestsOf(app, "w").map(({ model }) => model)).toEqual(["socket/m", "socket/m", "socket/m"])
    expect(costOf(report, "w")).toBe(0.0156)
  })

  test.if(host.version === 1)("a session whose requests cannot be seen is told why it has no trace", async () => {
    app.model.script(() => "Hello")
    const session = await tracedSession()
    await session.prompt("Hi", { model: "claude/m" })
    expect(await transcript(session)).not.toContain("not traced")
    await session.prompt("Hi", { model: "hidden/m" })
    await shows(session, "Requests to hidden/m are not traced")
  })
})
