import { createServer, type IncomingMessage } from "node:http"
import type { AddressInfo } from "node:net"
import { buffer } from "node:stream/consumers"
import { WebSocketServer } from "ws"
import type { ToolCall } from "./calls.ts"
import type { HostVersion } from "./driver.ts"
import { type ModelRequest, parseRequest } from "./request.ts"
import { serviceOf } from "./services/all.ts"
import { httpLine, type Line, serveSocket } from "./services/lines.ts"
import type { Service, Usage } from "./services/service.ts"

type Answer = {
  text?: string
  reasoning?: string
  calls?: ToolCall[]
  usage?: Usage
  finish?: string
  /** Sent with the stream. */
  headers?: Record<string, string>
  /** Silence before the first byte. */
  delayMs?: number
  /** A pause after each word. */
  dripMs?: number
  /** An HTTP error in place of a stream. */
  error?: { status: number; headers?: Record<string, string>; body?: unknown }
  /** An error with this status inside the stream, after the text, if any. */
  lateError?: number
  /** Drops the connection after the text, if any: soon, or when this resolves. */
  broken?: boolean | Promise<true>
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
  /** Why requests were refused, as the real service would have. No script saw them. */
  refusals: string[]
  /** The most chat requests that were open at once. */
  peak: number
  stop(): void
}

/** A compaction summary in the template that OpenCode 2 insists on. */
function summary(text: string): string {
  return `## Objective\n- ${text}\n\n## Work State\n### Completed\n- (none)\n\n## Next Move\n1. (none)`
}

/** The providers of `services/` on loopback. It uses `node:http`, which can drop a socket mid-stream. */
export async function startModel(host: HostVersion, first: Script = () => "ok"): Promise<ScriptedModel> {
  const summarise: Script = () => summary("ok")
  const scripts: Record<ModelRequest["kind"], Script> = { chat: first, compaction: summarise, title: () => "A title" }
  let open = 0

  async function serve(incoming: IncomingMessage, pending: unknown, line: Line): Promise<void> {
    const service = serviceAt(incoming)
    let counted = 0
    try {
      const body = await pending
      const objection = service.rules(body).find(([isBroken]) => isBroken)?.[1]
      if (objection) {
        model.refusals.push(`${incoming.url}: ${objection}`)
        return line.refuse(400, service.error(400, objection))
      }
      const headers = incoming.headers as Record<string, string>
      const http = new Request(model.url + incoming.url, { headers, signal: line.gone })
      const request = parseRequest(http, body, service.toChat(body, http.url))
      ;({ chat: model.requests, title: model.titles, compaction: model.compactions })[request.kind].push(request)
      counted = request.kind === "chat" ? 1 : 0
      open += counted
      model.peak = Math.max(model.peak, open)
      await respond(line, service, toAnswer(await scripts[request.kind](request)), host)
    } catch (error) {
      console.error("The model's script failed:", error)
      line.refuse(400, service.error(400, `The model's script failed: ${error}`))
    } finally {
      open -= counted
    }
  }

  const server = createServer((incoming, response) =>
    serve(incoming, bodyOf(incoming), httpLine(response, serviceAt(incoming))),
  )
  // By default an idle connection is closed after about five seconds, perhaps just as the next request is sent on it.
  server.keepAliveTimeout = 600_000
  const sockets = new WebSocketServer({ server })
  sockets.on("connection", (socket, incoming) => serveSocket(socket, (body, line) => serve(incoming, body, line)))
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening))

  const model: ScriptedModel = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests: [],
    titles: [],
    compactions: [],
    refusals: [],
    peak: 0,
    script(chat, compaction = summarise) {
      Object.assign(scripts, { chat, compaction })
      Object.assign(model, { requests: [], titles: [], compactions: [], refusals: [], peak: 0 })
    },
    stop() {
      for (const socket of sockets.clients) socket.terminate()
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

async function bodyOf(incoming: IncomingMessage): Promise<unknown> {
  const bytes = await buffer(incoming)
  return JSON.parse(String(incoming.headers["content-encoding"] === "zstd" ? Bun.zstdDecompressSync(bytes) : bytes))
}

function serviceAt({ url = "" }: IncomingMessage): Service {
  return serviceOf(url.split("/")[1] ?? "")
}

async function respond(line: Line, service: Service, answer: Answer, host: HostVersion): Promise<void> {
  const { gone } = line
  const { text = "", reasoning, usage = { input: 100, output: 10 }, error, lateError, dripMs } = answer
  if (answer.delayMs) await pause(gone, answer.delayMs)
  if (gone.aborted) return
  if (error) {
    const { status, headers, body = service.error(status, `Scripted ${status}`) } = error
    return line.refuse(status, body, headers)
  }

  const calls = (answer.calls ?? []).map((spell) => ({ id: `call_${crypto.randomUUID().slice(0, 8)}`, ...spell(host) }))
  const finish = answer.finish ?? (calls.length > 0 ? "tool_calls" : "stop")
  const events = service.events({ text, reasoning, calls, usage, finish })
  line.begin(answer.headers)
  for (const event of events.opening) line.send(event)
  for (const word of text ? (dripMs ? text.split(/(?<= )/) : [text]) : []) {
    if (!gone.aborted) line.send(events.word(word))
    if (dripMs) await pause(gone, dripMs)
  }
  for (const event of events.calls) line.send(event)
  if (answer.hang) return pause(gone)
  // The host must see the start of the stream first, or this is only a failed request.
  if (answer.broken || lateError) await pause(gone, 100)
  if (await answer.broken) return line.drop()
  for (const event of lateError ? [service.lateError(lateError, `Scripted ${lateError}`)] : events.closing)
    line.send(event)
  line.end()
}

function pause(gone: AbortSignal, ms?: number): Promise<void> {
  return new Promise((resume) => {
    if (gone.aborted) return resume()
    if (ms !== undefined) setTimeout(resume, ms).unref()
    gone.addEventListener("abort", () => resume(), { once: true })
  })
}
