import { expect, test } from "bun:test"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { eachHost, until } from "../../harness/index.ts"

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
}

eachHost("failover among providers", (host) => {
  test("a turn passes an OpenAI quota, an Anthropic stream error, a Google limit and a timeout", async () => {
    const asked: string[] = []
    using server = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      async fetch(request) {
        const name = new URL(request.url).pathname.split("/")[1] ?? ""
        if (!/title generator|You name conversations/.test(await request.text())) asked.push(name)
        return providers[name]?.fail() ?? new Response("", { status: 504 })
      },
    })
    const packages = { ...providers, slow: { npm: "@ai-sdk/openai-compatible" } }
    const names = Object.keys(packages)
    const app = await host.sandbox({
      ultra: { routing: { mode: "active", tiers: { advanced: [...names.map((name) => `${name}/m`), "a/main"] } } },
    })
    const file = join(app.configDir, "opencode.json")
    const config = JSON.parse(app.read(file))
    for (const [name, { npm }] of Object.entries(packages)) {
      const options = { baseURL: `${server.url}${name}/v1`, apiKey: "scripted" }
      config.provider[name] = {
        npm,
        options,
        models: { m: { tool_call: true, limit: { context: 200_000, output: 8000 } } },
      }
      config.enabled_providers.push(name)
    }
    writeFileSync(file, JSON.stringify(config))

    const session = await (await app.serve()).session()
    expect(await session.prompt("go")).toMatchObject({ text: "ok", model: "a/main" })
    expect([...new Set(asked)]).toEqual(names)
    await session.command("adaptive", "health")
    const report = await until(async () => (await session.messages()).find(({ text }) => text.includes("out until")))
    expect(report.text).toMatch(/gemini\/m is rate limited.*\(in [12]h[\s\S]*gpt\/m has no quota left/)
  })
})
