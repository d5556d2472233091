import { beforeEach, describe, expect, test } from "bun:test"
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs"
import { join } from "node:path"
import fc from "fast-check"
import { until } from "../../../harness/until.ts"
import { dataFolder } from "../../../src/base/paths.ts"
import { findProject } from "../../../src/base/project.ts"
import { offerCommand } from "../../../src/commands/command.ts"
import { traceCommand } from "../../../src/commands/trace.ts"
import { configSchema } from "../../../src/config/schema.ts"
import { traceRecorder } from "../../../src/hooks/trace-recorder.ts"
import { toolSchema } from "../../../src/host/tool-schema.ts"
import { traceTool } from "../../../src/tools/trace.ts"
import { readMetadata, tryExchange } from "../../../src/trace/files.ts"
import { inspectRequest } from "../../../src/trace/inspect.ts"
import { parseExchange } from "../../../src/trace/parse.ts"
import { redactUrl, scrubberFor } from "../../../src/trace/redact.ts"
import { MAX_BODY_BYTES } from "../../../src/trace/tap.ts"
import { readTimeline } from "../../../src/trace/timeline.ts"
import { scratchFolder, scratchRepository, writeFiles } from "../../scratch.ts"
import { chatStream, freshHome } from "./fixtures.ts"
import { asStream } from "./wire-samples.ts"

const KEY = "sk-live-0123456789abcdef"
const SSE = { "content-type": "text/event-stream" }
const encode = (text: string) => new TextEncoder().encode(text)
let app: any
let store: string
let shown: string[]

beforeEach(() => {
  const home = freshHome()
  store = home.store
  shown = []
  const host = { log() {}, show: async (_: string, text: string) => shown.push(text) }
  app = { project: home.project, host, config: () => configSchema.parse({}) }
})

const trace = async (text: string, session = "ses_a") =>
  ((await offerCommand(traceCommand, app).execute(text, session)) as any).show

/** What the host would read after the hook, or undefined when the hook left the response alone. */
function pass(
  response = new Response(chatStream({ content: "Hi" }), { headers: SSE }),
  change: any = {},
): Response | undefined {
  const body = async () =>
    JSON.stringify({
      model: "m",
      messages: [change.ask ?? "Hello"].flat().map((content) => ({ role: "user", content })),
    })
  const headers = new Headers({ authorization: `Bearer ${KEY}`, ...change.headers })
  const request = { url: change.url ?? "http://127.0.0.1/v1/chat/completions", method: "POST", headers, body }
  const moment = { sessionID: "ses_a", agent: "sisyphus", model: "a/main", purpose: "agent", startedAt: Date.now() }
  return (traceRecorder.exchange({ ...moment, ...change, request, response }, app) as any)?.response
}

function saved(seq = 1, folder = join(store, "ses_a")): Promise<any> {
  return until(() => {
    const exchange: any = tryExchange(folder, seq)
    return exchange.record?.endedAt && exchange
  })
}

function source() {
  const state: any = { cancelled: false }
  const body = new ReadableStream({
    start(controller) {
      state.controller = controller
    },
    cancel() {
      state.cancelled = true
    },
  })
  return Object.assign(state, { response: new Response(body, { headers: SSE }) })
}

describe("switches", () => {
  test("recording is off by default, and touches neither the response nor the trace folder", async () => {
    expect(pass()).toBeUndefined()
    expect(await trace("")).toBe("Tracing is off.")
    expect(existsSync(store)).toBe(false)
  })

  test("any scope records, and off says which still is on", async () => {
    expect(await trace("on -gl -s")).toContain("on globally, for this project, and for this session")
    expect(await trace("off")).toMatch(/still on for this project and for this session.*\nStop with: \/trace off -l -s/)
    expect(await trace("OFF  -l")).toContain("still on for this session")
    expect(await trace("status", "ses_other")).toBe("Tracing is off.")
    expect(await trace("off --session")).toBe("Tracing is off.")
  })

  test("a project's switch leaves other projects alone", async () => {
    await trace("on -l")
    app.project = findProject(scratchFolder())
    expect(pass()).toBeUndefined()
  })

  test("a session's switch covers its descendants, and its storage beats the global one", async () => {
    const { folder, git } = scratchRepository({ "a.txt": "a" })
    app.project = findProject(folder)
    const local = join(folder, ".opencode", "traces")
    await trace("on -s -d local")
    await trace("on -g -d global")
    await trace("off -g")
    for (const [sessionID, parentID] of [["ses_a"], ["ses_child", "ses_a"], ["ses_grandchild", "ses_child"]]) {
      await pass(undefined, { sessionID, parentID }).text()
      await saved(1, join(local, sessionID))
    }
    expect(readMetadata(join(local, "ses_child"))).toMatchObject({ parentID: "ses_a", children: ["ses_grandchild"] })
    expect(await trace("off -s", "ses_child")).toContain("still on for the parent session ses_a")
    expect(pass(undefined, { sessionID: "ses_other" })).toBeUndefined()
    expect(git("status", "--porcelain")).toBe("")
    expect(existsSync(store)).toBe(false)
  })

  test.each(["start", "on -x", "on -d", "on -d elsewhere", "off -d local", "on off"])(
    "/trace %s changes nothing",
    async (text) => {
      expect(await trace(text)).toMatch(/Nothing was changed\.\n\n\/trace on/)
      expect(pass()).toBeUndefined()
    },
  )

  test("the tool acts on its own session only, and is small", async () => {
    const use = (action: any) => traceTool.run({ action }, { sessionID: "ses_a" } as any, app)
    expect(await use("on")).toContain("on for this session")
    expect(await trace("status", "ses_other")).toBe("Tracing is off.")
    await trace("on")
    expect(await use("off")).toContain("still on globally")
    const { name, description, input } = traceTool
    expect(JSON.stringify({ name, description, parameters: toolSchema(input) }).length).toBeLessThan(300)
  })
})

describe("a recorded exchange", () => {
  beforeEach(() => trace("on"))

  test("passes each chunk on before the next exists, and is on disk while it streams", async () => {
    const provider = source()
    const reader = pass(provider.response).body.getReader()
    provider.controller.enqueue(encode("data: 1\n\n"))
    expect((await reader.read()).value).toEqual(encode("data: 1\n\n"))
    await until(() => (tryExchange(join(store, "ses_a"), 1) as any).stream === "data: 1\n\n")
    expect(readTimeline(join(store, "ses_a")).entries[0].ms).toBeUndefined()
    await reader.cancel()
    expect(provider.cancelled).toBe(true)
    await saved()
    expect(readTimeline(join(store, "ses_a"))).toMatchObject({
      entries: [{ problem: "Stopped before the response ended" }],
      totals: { requests: 1 },
    })
  })

  test("however the bytes are split, the host gets them all and the key is not saved", async () => {
    const text = chatStream({ content: `日本語 🙂 ${KEY}` })
    const bytes = encode(text)
    let seq = 0
    const property = fc.asyncProperty(fc.uniqueArray(fc.nat(bytes.length), { maxLength: 40 }), async (cuts) => {
      const ends = [0, ...cuts.sort((a, b) => a - b), bytes.length]
      const provider = source()
      for (const [index, end] of ends.slice(1).entries()) provider.controller.enqueue(bytes.slice(ends[index], end))
      provider.controller.close()
      expect(await pass(provider.response).text()).toBe(text)
      expect((await saved(++seq)).stream).toBe(text.replace(KEY, "[redacted]"))
    })
    await fc.assert(property, { seed: 7, numRuns: 25 })
  })

  test("a broken stream reaches the host as the same error", async () => {
    const provider = source()
    const reading = pass(provider.response).text()
    provider.controller.error(new Error("socket closed"))
    await expect(reading).rejects.toThrow("socket closed")
    expect((await saved()).record.error).toBe("socket closed")
  })

  test("an error is saved though the host never reads it, with no credential, in private files", async () => {
    const headers = { "set-cookie": "sid=SECRET-cookie", "x-ratelimit-remaining-tokens": "5" }
    pass(Response.json({ error: { message: `Bad key ${KEY}` } }, { status: 401, headers }), {
      ask: `My config holds ${KEY}`,
      url: "http://me:SECRET@127.0.0.1/sk-SECRET12345/chat/completions?key=SECRET&alt=sse&code=SECRET#SECRET",
      headers: { "x-api-key": "SECRET", cookie: "a=SECRET", "x-corporate-pass": "SECRET" },
    })
    const { record } = await saved()
    expect(record.response).toMatchObject({
      status: 401,
      headers: { "x-ratelimit-remaining-tokens": "5" },
      body: { error: { message: "Bad key [redacted]" } },
    })
    const folder = join(store, "ses_a")
    expect(readdirSync(folder).sort()).toEqual(["1.json", "metadata.json", "timeline.ndjson"])
    for (const name of readdirSync(folder)) {
      expect(readFileSync(join(folder, name), "utf8")).not.toMatch(/SECRET|sk-live/)
      expect(statSync(join(folder, name)).mode & 0o077).toBe(0)
    }
    expect(statSync(folder).mode & 0o077).toBe(0)
  })

  test("an error page that quotes the request brings no key back", async () => {
    const path = "/sk-SECRET12345/chat/completions?code=SECRET%2B12345%3D%3D"
    const page = `Cannot POST ${path} as SECRET-user-1 with {"pass":"SECRET\\/12345"}`
    pass(new Response(page, { status: 404 }), {
      url: `http://SECRET-user-1@127.0.0.1${path}`,
      headers: { "x-corporate-pass": "SECRET/12345" },
    })
    expect((await saved()).record.response.body).toBe(
      'Cannot POST /[redacted]/chat/completions?code=[redacted] as [redacted] with {"pass":"[redacted]"}',
    )
  })

  test("only the secret parts of a header are removed from text", () => {
    const authorization =
      "AWS4-HMAC-SHA256 Credential=AKIA0123456/x, SignedHeaders=content-type;host, Signature=0123456789ab"
    const { scrub } = scrubberFor("http://127.0.0.1", new Headers({ authorization, "api-key": "c2VjcmV0a2V5cw==" }))
    expect(scrub("Credential content-type 0123456789ab c2VjcmV0a2V5cw==")).toBe(
      "Credential content-type [redacted] [redacted]",
    )
  })

  test("a key that the model spells out over several events is removed", async () => {
    const text = `Use\ngsk_${"a1B2".repeat(8)} or ${KEY}, "then" stop.`
    let seq = 0
    const property = fc.asyncProperty(fc.uniqueArray(fc.nat(text.length), { maxLength: 30 }), async (cuts) => {
      const ends = [0, ...cuts.sort((a, b) => a - b), text.length]
      const events = ends.slice(1).map((end, at) => ({ choices: [{ delta: { content: text.slice(ends[at], end) } }] }))
      await pass(new Response(asStream(events), { headers: SSE })).text()
      expect(parseExchange(await saved(++seq)).reply[0].text).toBe('Use\n[redacted] or [redacted], "then" stop.')
    })
    await fc.assert(property, { seed: 7, numRuns: 25 })
  })

  test("requests are compared as they were sent, whatever redaction did to them", async () => {
    const asks = [
      ["Use test-api-key here"],
      ["Use test-api-key here", 'apiKey: "test-api-key"'],
      ["Use test-api-key here", 'apiKey: "test-api-key"', 'apiKey: "first-api-key"', "Go on"],
      ["Use test-api-key here", 'apiKey: "test-api-key"', 'apiKey: "other-api-key"', "Go on"],
    ]
    for (const [index, ask] of asks.entries()) {
      await pass(undefined, { ask }).text()
      await saved(index + 1)
    }
    const [added, , changed] = [2, 3, 4].map((seq) => inspectRequest([join(store, "ses_a")], seq))
    expect([added.changes.cacheBreak, added.changes.newMessages]).toEqual([undefined, [1]])
    expect([changed.changes.cacheBreak.message, changed.changes.newMessages]).toEqual([2, [2]])
    expect(JSON.stringify(changed)).not.toContain("-api-key")
  })

  test("ordinary addresses stay readable", () => {
    for (const path of [
      "/v1beta/models/gemini-2.5-flash-preview-05-20:streamGenerateContent?alt=sse",
      "/openai/deployments/x/chat/completions?api-version=2025-04-01",
    ]) {
      expect(redactUrl(`http://127.0.0.1${path}`)).toBe(`http://127.0.0.1${path}`)
    }
  })

  test("a response past the limit reaches the host whole, and is saved cut", async () => {
    const response = new Response("x".repeat(MAX_BODY_BYTES + 5), { headers: SSE })
    expect((await pass(response).bytes()).length).toBe(MAX_BODY_BYTES + 5)
    const { record, stream } = await saved()
    expect([record.truncated, stream.length]).toEqual([true, MAX_BODY_BYTES])
  })

  test("a parent names the children that were recorded before it", async () => {
    await pass(undefined, { sessionID: "ses_early", parentID: "ses_late" }).text()
    await saved(1, join(store, "ses_early"))
    await pass(undefined, { sessionID: "ses_late" }).text()
    await saved(1, join(store, "ses_late"))
    expect(readMetadata(join(store, "ses_late")).children).toEqual(["ses_early"])
  })

  test("parallel requests of a session get a number each", async () => {
    await Promise.all(Array.from({ length: 10 }, () => pass().text()))
    for (let seq = 1; seq <= 10; seq++) await saved(seq)
    expect(readTimeline(join(store, "ses_a")).totals).toMatchObject({ requests: 10, input: 1000, failed: 0 })
  })

  test("a folder that cannot be written leaves the chat alone, is reported once, and is tried again", async () => {
    writeFiles(dataFolder(), { traces: "a file in the folder's place" })
    for (const _ of [1, 2]) expect(await pass().text()).toContain("Hi")
    await until(() => shown.length > 0)
    expect(await trace("status")).toContain("could not be saved")
    await pass(undefined, { sessionID: "ses_b" }).text()
    rmSync(store)
    await saved(1, join(store, "ses_b"))
    expect(shown).toEqual([expect.stringContaining("The chat is not affected")])
  })
})
