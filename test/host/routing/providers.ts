import { afterAll, beforeAll, expect, test } from "bun:test"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { configure, type Shared, shows, transcript } from "./helpers.ts"

const retryInfo = { "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: "7200s" }
const overloaded = { type: "error", error: { type: "overloaded_error", message: "Overloaded" } }

/** Each provider's own SDK, and a failure in its own format. */
const providers: Record<string, { npm: string; fail(): Response }> = {
  gpt: {
    npm: "@ai-sdk/openai",
    fail: () => Response.json({ error: { message: "No credit", code: "insufficient_quota" } }, { status: 429 }),
  },
  claude: {
    npm: "@ai-sdk/anthropic",
    fail: () =>
      new Response(`event: error\ndata: ${JSON.stringify(overloaded)}\n\n`, {
        headers: { "content-type": "text/event-stream" },
      }),
  },
  gemini: {
    npm: "@ai-sdk/google",
    fail: () =>
      Response.json(
        { error: { code: 429, message: "Slow down", status: "RESOURCE_EXHAUSTED", details: [retryInfo] } },
        { status: 429 },
      ),
  },
  slow: { npm: "@ai-sdk/openai-compatible", fail: () => new Response("", { status: 504 }) },
}

/** Declare it before the other tests: it adds its providers before the host first reads its config. */
export function amongProviders(app: Shared) {
  const names = Object.keys(providers)
  const asked = new Set<string>()
  let server: Bun.Server<undefined>

  beforeAll(() => {
    server = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      async fetch(request) {
        const name = new URL(request.url).pathname.split("/")[1] ?? ""
        if (!/title generator|You name conversations/.test(await request.text())) asked.add(name)
        return providers[name]?.fail() ?? new Response("", { status: 401 })
      },
    })
    const file = join(app.configDir, "opencode.json")
    const config = JSON.parse(app.read(file))
    for (const [name, { npm }] of Object.entries(providers)) {
      config.provider[name] = {
        npm,
        options: { baseURL: `${server.url}${name}/v1`, apiKey: "scripted" },
        models: { m: { tool_call: true, limit: { context: 200_000, output: 8000 } } },
      }
      config.enabled_providers.push(name)
    }
    config.provider.keyless = { ...config.provider.claude, options: { baseURL: `${server.url}keyless/v1` } }
    config.enabled_providers.push("keyless")
    writeFileSync(file, JSON.stringify(config))
  })
  afterAll(() => server.stop(true))

  test("a turn passes an OpenAI quota, an Anthropic stream error, a Google limit and a timeout", async () => {
    configure(app, {
      routing: { mode: "active", tiers: { advanced: [...names.map((name) => `${name}/m`), "a/main"] } },
    })
    const session = await app.session()
    expect(await session.prompt("go")).toMatchObject({ text: "ok", model: "a/main" })
    expect([...asked]).toEqual(names)
    await session.command("adaptive", "health")
    await shows(session, "out until")
    expect(await transcript(session)).toMatch(
      /gemini\/m is rate limited: .*\(in [12]h[\s\S]*gpt\/m has no quota left: /,
    )
  })

  test("a provider with no key fails the turn, and is not taken for an outage", async () => {
    configure(app, { routing: { mode: "active", tiers: { advanced: ["keyless/m", "a/main"] } } })
    expect((await (await app.session()).prompt("go")).error).toBeString()
    expect(app.model.requests).toEqual([])
  })
}
