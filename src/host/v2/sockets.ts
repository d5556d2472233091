import { sessionState } from "../../base/session-state.ts"
import type { Instance } from "./context.ts"
import { announceResponse } from "./exchanges.ts"
import { logFailure } from "./log.ts"

const LAST_EVENT = /^(error|response\.(completed|incomplete|failed))$/

/** A session has one socket, which carries one request at a time. */
type Socket = {
  url: string
  headers: Record<string, string>
  /** The conversation as the provider holds it. A request that continues the last one brings only what is new. */
  items: unknown[]
  /** A request that no frame has answered yet. */
  sent?: { body: object; at: number }
  stream?: ReadableStreamDefaultController<Uint8Array>
}

const socketOf = sessionState<Socket>(() => ({ url: "", headers: {}, items: [] }))

/** OpenAI, Azure and xAI are reached over a WebSocket. Hooks get each request on it as if it had gone over HTTP. */
export function registerSockets(instance: Instance): Promise<unknown> {
  const on = (name: string, handler: (socket: Socket, event: any) => unknown): Promise<unknown> =>
    instance.ctx.session.hook(`experimental.ws.${name}`, (event: any) =>
      Promise.try(handler, socketOf(event.sessionID), event).catch(logFailure(`The WebSocket ${name} hook`)),
    )
  return Promise.all([
    on("handshake", (socket, { url, headers }) => Object.assign(socket, { url, headers })),
    on("send", onSend),
    on("receive", (socket, event) => onReceive(instance, socket, event)),
  ])
}

/** No hook tells that a socket closed. It has when its request failed, or its turn was stopped. */
export function breakSocketStream(sessionID: string, reason: string): void {
  const socket = socketOf(sessionID)
  socket.stream?.error(new Error(reason))
  socket.stream = undefined
}

function onSend(socket: Socket, { sessionID, frame }: any): void {
  breakSocketStream(sessionID, "The socket was closed")
  const { type: _, previous_response_id: continues, ...request } = JSON.parse(frame)
  const input = [...(continues ? socket.items : []), ...request.input]
  socket.items = [...input]
  socket.sent = { body: { ...request, input }, at: Date.now() }
}

async function onReceive(instance: Instance, socket: Socket, event: any): Promise<void> {
  const said = JSON.parse(event.frame)
  if (said.type === "response.output_item.done") socket.items.push(said.item)
  const { url, headers, sent } = socket
  if (sent) {
    socket.sent = undefined
    const request = {
      url,
      method: "WEBSOCKET",
      headers: new Headers(headers),
      body: async () => JSON.stringify(sent.body),
    }
    const first = said.type === "error" ? refusalFrom(said) : openStream(socket)
    const response = await announceResponse(instance, event, { request, response: first, startedAt: sent.at })
    // The host reads the frames themselves, and hooks see only what is read. Settled, because a stream may break.
    void Promise.allSettled([response.body?.pipeTo(new WritableStream())])
  }
  socket.stream?.enqueue(Buffer.from(`data: ${JSON.stringify(said)}\n\n`))
  if (!LAST_EVENT.test(said.type)) return
  socket.stream?.close()
  socket.stream = undefined
}

function refusalFrom({ status, headers, ...body }: any): Response {
  return Response.json(body, { status: status >= 400 ? status : 500, headers })
}

function openStream(socket: Socket): Response {
  const body = new ReadableStream<Uint8Array>({ start: (stream) => void Object.assign(socket, { stream }) })
  return new Response(body, { headers: { "content-type": "text/event-stream" } })
}
