import { mkdtemp, realpath, rm } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { messageOf } from "../base/errors.ts"
import { packagePath } from "../base/paths.ts"
import { type OpenCode, runOpenCode } from "./opencode.ts"

const SDK = { dependencies: { "@opencode-ai/plugin": "*" } }

export type Probe = { failedOver: boolean; traced: boolean; error?: string }

/**
 * Has OpenCode take one turn with this plugin, in a throwaway home and with models on loopback. The first model
 * switches tracing on and then reports a rate limit, and the second answers.
 */
export async function probeHost({ binary, generation }: OpenCode): Promise<Probe> {
  let failedOver = false
  using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      if (request.method !== "POST") return new Response("", { status: 403 })
      const { model, messages, tools } = await request.json()
      if (tools && model === "spare") failedOver = true
      if (!tools || model === "spare") return stream({ content: "Done." }, "stop")
      if (messages.at(-1).role === "tool") return new Response("", { status: 429, headers: { "retry-after": "1" } })
      const call = { index: 0, id: "1", type: "function", function: { name: "trace", arguments: '{"action":"on"}' } }
      return stream({ tool_calls: [call] }, "tool_calls")
    },
  })
  const home = await realpath(await mkdtemp(join(tmpdir(), "opencode-ultra-doctor-")))
  try {
    for (const [name, content] of Object.entries(configFiles(server.url.href)))
      await Bun.write(join(home, "config", "opencode", name), JSON.stringify(content))
    const args = ["run", ...(generation === 2 ? ["--standalone"] : []), "Hello"]
    const error = await runOpenCode(binary, args, home, environment(home, server.url.href)).then(
      () => undefined,
      messageOf,
    )
    const records = new Bun.Glob("data/opencode-ultra/traces/*/1.json").scanSync(home)
    return { failedOver, traced: !records.next().done, error }
  } finally {
    await rm(home, { recursive: true, force: true, maxRetries: 3 })
  }
}

function stream(delta: object, finish_reason: string): Response {
  const chunk = JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })
  return new Response(`data: ${chunk}\n\ndata: [DONE]\n\n`, { headers: { "content-type": "text/event-stream" } })
}

function configFiles(baseURL: string): Record<string, object> {
  const model = { tool_call: true, limit: { context: 200_000, output: 8000 } }
  const probe = {
    npm: "@ai-sdk/openai-compatible",
    options: { baseURL, apiKey: "none" },
    models: { first: model, spare: model },
  }
  return {
    "opencode.json": {
      model: "probe/first",
      provider: { probe },
      enabled_providers: ["probe"],
      plugin: [packagePath()],
    },
    "opencode-ultra.json": { disabled_mcps: ["context7"], agents: { sisyphus: { fallback_models: ["probe/spare"] } } },
    // OpenCode 1 downloads its SDK into a config folder that lacks these.
    "package.json": SDK,
    "package-lock.json": { packages: { "": SDK } },
    "node_modules/.keep": {},
    "no-models.json": {},
  }
}

/** None of the user's keys or settings. Downloads are off, and one that is tried all the same ends at `proxy`. */
function environment(home: string, proxy: string): Record<string, string | undefined> {
  const switches = ["MODELS_FETCH", "AUTOUPDATE", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "FREE_MODELS", "PROJECT_CONFIG"]
  return {
    ...Object.fromEntries(switches.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
    OPENCODE_MODELS_PATH: join(home, "config", "opencode", "no-models.json"),
    HTTPS_PROXY: proxy,
    PATH: process.env.PATH,
    SystemRoot: process.env.SystemRoot,
    HOME: home,
    USERPROFILE: home,
    XDG_CONFIG_HOME: join(home, "config"),
    XDG_DATA_HOME: join(home, "data"),
  }
}
