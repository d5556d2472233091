import type { ServerResponse } from "node:http"
import type { WebSocket } from "ws"
import type { Service } from "./service.ts"

/** Carries one answer back to the host. */
export type Line = {
  /** Fires when the host hangs up. */
  gone: AbortSignal
  refuse(status: number, body: unknown, headers?: Record<string, string>): void
  begin(headers?: Record<string, string>): void
  send(event: any): void
  end(): void
  drop(): void
}

export function httpLine(response: ServerResponse, service: Service): Line {
  const hangUp = new AbortController()
  response.on("close", () => response.writableEnded || hangUp.abort())
  return {
    gone: hangUp.signal,
    refuse(status, body, headers) {
      response.writeHead(status, { "content-type": "application/json", ...headers })
      response.end(typeof body === "string" ? body : JSON.stringify(body))
    },
    begin: (headers) => response.writeHead(200, { "content-type": "text/event-stream", ...headers }).flushHeaders(),
    send: (event) => response.write(service.frame(event)),
    end: () => response.end(service.trailer),
    drop: () => response.socket?.destroy(),
  }
}

/**
 * OpenAI's Responses API on a WebSocket. A request may name the socket's last response and bring only what is new;
 * `answer` gets the whole.
 */
export function serveSocket(socket: WebSocket, answer: (body: object, line: Line) => void): void {
  let last: { id: string; items: object[] } | undefined
  let hangUp: AbortController | undefined
  socket.on("close", () => hangUp?.abort())
  socket.on("message", (frame) => {
    const body = JSON.parse(String(frame))
    const input = [...(body.previous_response_id && last ? last.items : []), ...body.input]
    hangUp = new AbortController()
    const line: Line = {
      gone: hangUp.signal,
      refuse(status, body, headers) {
        line.send({ type: "error", status, ...(body as object), headers })
        line.end()
      },
      begin() {},
      send(event) {
        if (event.type === "response.completed")
          last = { id: event.response.id, items: [...input, ...event.response.output] }
        socket.send(JSON.stringify(event))
      },
      end() {
        hangUp = undefined
      },
      drop: () => socket.terminate(),
    }
    if (!body.previous_response_id || body.previous_response_id === last?.id) answer({ ...body, input }, line)
    else line.refuse(400, { error: { code: "previous_response_not_found", message: "Previous response not found" } })
  })
}
