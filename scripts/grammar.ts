// Asks a real llama-server whether the grammar that it makes of our tools lets a model write each of these calls.
// A whole call is one token of a made-up model, which writes that token unless the grammar forbids it.
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { collect, end, launch } from "../harness/process.ts"
import { until } from "../harness/until.ts"
import { features } from "../src/features/all.ts"
import { toolSchema } from "../src/host/tool-schema.ts"
import { FIRST_PHRASE_TOKEN, modelOf } from "./grammar/gguf.ts"

const TASK = { agent: "explore", prompt: "Go" }
const CALLS: [tool: string, args: object, isAllowed: boolean][] = [
  ["spawn_agent", { agents: [{ ...TASK, check: "true", maxIterations: 3 }], budgetUsd: 0.5 }, true],
  ["spawn_agent", { agents: [{ ...TASK, schema: { type: "object", properties: { n: { enum: [1] } } } }] }, true],
  ["spawn_agent", { agents: [{ ...TASK, each: ["a", "b"] }] }, true],
  ["spawn_agent", { agents: [{ ...TASK, each: [{ file: "a", lines: [1, 2] }] }] }, true],
  ["spawn_agent", { agents: [{ ...TASK, each: "src/*.ts" }] }, true],
  ["spawn_agent", { plan: "review", inputs: { base: "main", files: ["a"], depth: 2 } }, true],
  ["ralph_loop", { prompt: "Go", review: true, attempts: ["a/big"] }, true],
  ["ast_search", { pattern: "foo($A)" }, true],
  ["batch_read", { paths: ["a.ts"] }, true],
  ["evolve_score", { proposals: [{ title: "A", priority: "P0", effort: "Low" }] }, true],
  // These show that a grammar is in force at all.
  ["batch_read", { paths: 3 }, false],
  ["spawn_agent", { agents: [{ ...TASK, verify: "true" }] }, false],
]

const [program = "llama-server"] = process.argv.slice(2)
const phrases = CALLS.map(
  ([name, args]) => `<tool_call>{"name": "${name}", "arguments": ${JSON.stringify(args)}}</tool_call>`,
)
const tools = features
  .flatMap((feature) => feature.tools ?? [])
  .map(({ name, description, input }) => ({
    type: "function",
    function: { name, description, parameters: toolSchema(input) },
  }))

/** Whether the model could write this token. */
async function outcomeOf(url: string, token: number): Promise<string> {
  const body = {
    messages: [{ role: "user", content: "Go" }],
    tools,
    tool_choice: "required",
    max_tokens: 1,
    temperature: 0,
    logit_bias: [[token, 100]],
    logprobs: true,
  }
  const response = await fetch(`${url}/v1/chat/completions`, { method: "POST", body: JSON.stringify(body) })
  const { error, choices } = await response.json()
  if (error) return `error (${error.message})`
  return choices[0].logprobs.content[0].id === token ? "allowed" : "forbidden"
}

const folder = mkdtempSync(join(tmpdir(), "ultra-grammar-"))
await Bun.write(join(folder, "model.gguf"), modelOf(phrases))
const template = join(import.meta.dir, "grammar", "template.jinja")
const free = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response() })
const { port } = free
await free.stop()
const flags = [
  "--model",
  "model.gguf",
  "--chat-template-file",
  template,
  "--jinja",
  "--offline",
  "--host",
  "127.0.0.1",
  "--port",
  `${port}`,
]
const server = launch([program, ...flags], folder, { PATH: process.env.PATH ?? "", HOME: folder })
const logs = [collect(server.stdout), collect(server.stderr)]
const log = (): string => logs.map((read) => read()).join("")
try {
  await until(() => server.exitCode !== null || server.signalCode !== null || log().includes("server is listening"))
  if (!log().includes("server is listening")) throw new Error(`${program} did not start:\n${log()}`)
  for (const [index, [name, args, isAllowed]] of CALLS.entries()) {
    const outcome = await outcomeOf(`http://127.0.0.1:${port}`, FIRST_PHRASE_TOKEN + index)
    const isRight = outcome === (isAllowed ? "allowed" : "forbidden")
    console.log(`${isRight ? "ok  " : "FAIL"} ${outcome}: ${name} ${JSON.stringify(args)}`)
    if (!isRight) process.exitCode = 1
  }
  if (process.exitCode)
    console.log(
      log()
        .split("\n")
        .filter((line) => /error|fail/i.test(line))
        .slice(0, 3)
        .join("\n"),
    )
} finally {
  await end(server, "SIGTERM")
  rmSync(folder, { recursive: true })
}
