import { createServer, type ServerResponse } from "node:http"
import type { AddressInfo } from "node:net"
import { json } from "node:stream/consumers"
import type { ToolCall } from "./calls.ts"
import type { HostVersion } from "./driver.ts"
import { type ModelRequest, parseRequest } from "./request.ts"

type Answer = {
  text?: string
  reasoning?: string
  calls?: ToolCall[]
  usage?: { input: number; output: number }
  finish?: string
  /** Silence before the first byte. */
  delayMs?: number
  /** A pause after each word. */
  dripMs?: number
  /** An HTTP error in place of a stream. */
  error?: { status: number; headers?: Record<string, string>; body?: unknown }
  /** Drops the connection after the text, if any. */
  broken?: boolean
  /** Falls silent after the text, if any, until the host hangs up. */
  hang?: boolean
}

/** A string is a text answer; one call, or a list of them, is a step of tool calls. */
export type Reply = string | ToolCall | ToolCall[] | Answer
export type Script = (request: ModelRequest) => Reply | Promise<Reply>

export type ScriptedModel = {
  /** Each provider is served under `${url}/<provider>/v1`. */
  url: string
  /** Replaces the script and forgets what was recorded. Compactions get `summary("ok")` unless scripted too. */
  script(chat: Script, compaction?: Script): void
  requests: ModelRequest[]
  titles: ModelRequest[]
  compactions: ModelRequest[]
  /** The most chat requests that were open at once. */
  peak: number
  stop(): void
}

/** A compaction summary in the template that OpenCode 2 insists on. */
function summary(text: string): string {
  return `## Objective\n- ${text}\n\n## Work State\n### Completed\n- (none)\n\n## Next Move\n1. (none)`
}

/** An OpenAI-compatible streaming server on loopback. It uses `node:http`, which can drop a socket mid-stream. */
export async function startModel(host: HostVersion, first: Script = () => "ok"): Promise<ScriptedModel> {
  const summarise: Script = () => summary("ok")
  const scripts: Record<ModelRequest["kind"], Script> = { chat: first, compaction: summarise, title: () => "A title" }
  let open = 0

  const server = createServer(async (incoming, response) => {
    const hangUp = new AbortController()
    response.on("close", () => response.writableEnded || hangUp.abort())
    let counted = 0
    try {
      const headers = incoming.headers as Record<string, string>
      const http = new Request(model.url + incoming.url, { headers, signal: hangUp.signal })
      const request = parseRequest(http, await json(incoming))
      ;({ chat: model.requests, title: model.titles, compaction: model.compactions })[request.kind].push(request)
      counted = request.kind === "chat" ? 1 : 0
      open += counted
      model.peak = Math.max(model.peak, open)
      await respond(response, toAnswer(await scripts[request.kind](request)), host, hangUp.signal)
    } catch (error) {
      console.error("The model's script failed:", error)
      refuse(response, { status: 400, body: { error: { message: `The model's script failed: ${error}` } } })
    } finally {
      open -= counted
    }
  })
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening))

  const model: ScriptedModel = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests: [],
    titles: [],
    compactions: [],
    peak: 0,
    script(chat, compaction = summarise) {
      Object.assign(scripts, { chat, compaction })
      Object.assign(model, { requests: [], titles: [], compactions: [], peak: 0 })
    },
    stop() {
      server.closeAllConnections()
      server.close()
    },
  }
  return model
}

function toAnswer(reply: Reply): Answer {
  if (typeof reply === "string") return { text: reply }
  if (typeof reply === "function") return { calls: [reply] }
  return Array.isArray(reply) ? { calls: reply } : reply
}

function refuse(response: ServerResponse, { status, headers, body }: NonNullable<Answer["error"]>): void {
  response.writeHead(status, { "content-type": "application/json", ...headers })
  response.end(typeof body === "string" ? body : JSON.stringify(body ?? { error: { message: `Scripted ${status}` } }))
}

async function respond(response: ServerResponse, answer: Answer, host: HostVersion, gone: AbortSignal): Promise<void> {
  if (answer.delayMs) await pause(gone, answer.delayMs)
  if (gone.aborted) return
  if (answer.error) return refuse(response, answer.error)

  const send = (delta: object, finish_reason: string | null = null, usage?: object): void => {
    const choices = [{ index: 0, delta, finish_reason }]
    response.write(`data: ${JSON.stringify({ id: "scripted", object: "chat.completion.chunk", choices, usage })}\n\n`)
  }
  response.writeHead(200, { "content-type": "text/event-stream" })
  send({ role: "assistant" })
  if (answer.reasoning) send({ reasoning_content: answer.reasoning })
  for (const content of answer.dripMs ? (answer.text?.split(/(?<= )/) ?? []) : [answer.text]) {
    if (content && !gone.aborted) send({ content })
    if (answer.dripMs) await pause(gone, answer.dripMs)
  }
  for (const [index, spell] of (answer.calls ?? []).entries()) {
    const { name, args } = spell(host)
    const id = `call_${crypto.randomUUID().slice(0, 8)}`
    send({ tool_calls: [{ index, id, type: "function", function: { name, arguments: JSON.stringify(args) } }] })
  }
  if (answer.hang) return pause(gone)
  if (answer.broken) {
    // The host must see the start of the stream first, or this is only a failed connection.
    await pause(gone, 100)
    response.socket?.destroy()
    return
  }
  const { input, output } = answer.usage ?? { input: 100, output: 10 }
  const usage = { prompt_tokens: input, completion_tokens: output, total_tokens: input + output }
  send({}, answer.finish ?? (answer.calls?.length ? "tool_calls" : "stop"), usage)
  response.end("data: [DONE]\n\n")
}

function pause(gone: AbortSignal, ms?: number): Promise<void> {
  return new Promise((resume) => {
    if (gone.aborted) return resume()
    if (ms !== undefined) setTimeout(resume, ms).unref()
    gone.addEventListener("abort", () => resume(), { once: true })
  })
}
