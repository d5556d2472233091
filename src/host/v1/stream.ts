import { parse } from "jsonc-parser"
import { messageOf } from "../../base/errors.ts"
import type { RequestFailure } from "../moments.ts"

/** How a model's response ended, or that it calls tools, which is known sooner. */
export type Finish = "answer" | "tools" | "failure"

/** Whether the turn goes on. It rejects with the error that should end the turn instead. */
type Recover = (failure: RequestFailure) => Promise<boolean>

/** As OpenAI (two APIs), Anthropic, Google and Bedrock write it. Inside a model's text these quotes are escaped. */
const TOOL_CALL = /"tool_calls":\s*\[\s*\{|"type":\s*"(?:function_call|tool_use)"|"functionCall":|"toolUseId":/
const MAY_BE_ERROR = /"error"|"response\.failed"/
const OVERLAP = 4096

/**
 * Passes a response on while reading ahead of the host, to learn how it ends. When it breaks and the turn recovers,
 * the host sees a plain end, and takes another step.
 */
export function watchStream(response: Response, recover: Recover): { response: Response; finish: Promise<Finish> } {
  const { promise: finish, resolve: finishAs } = Promise.withResolvers<Finish>()
  const reader = (response.body ?? new Blob().stream()).getReader()
  const decoder = new TextDecoder()
  let cancelled = false

  async function pump(host: ReadableStreamDefaultController<Uint8Array>): Promise<void> {
    let unfinished = ""
    for (;;) {
      const read = await reader.read().catch(async (error) => {
        finishAs("failure")
        if (!(await recover({ headers: {}, body: "", message: messageOf(error) }))) throw error
      })
      if (cancelled) return
      if (!read || read.done) return host.close()
      const text = decoder.decode(read.value, { stream: true })
      if (TOOL_CALL.test(unfinished.slice(-OVERLAP) + text)) finishAs("tools")
      const lines = text.split(/[\r\n]/)
      lines[0] = unfinished + lines[0]
      unfinished = lines.pop() ?? ""
      const body = lines.find(isErrorEvent)?.slice("data:".length).trim()
      if (body) {
        finishAs("failure")
        if (await recover({ headers: {}, body, message: errorMessage(body) ?? body })) {
          void reader.cancel()
          return host.close()
        }
      }
      host.enqueue(read.value)
    }
  }

  const body = new ReadableStream<Uint8Array>({
    start(host) {
      pump(host).then(
        () => finishAs(cancelled ? "failure" : "answer"),
        (error) => host.error(error),
      )
    },
    cancel(reason) {
      cancelled = true
      return reader.cancel(reason)
    },
  })
  return { response: new Response(body, response), finish }
}

/** OpenRouter puts its error among the fields of an ordinary chunk. */
function isErrorEvent(line: string): boolean {
  if (!line.startsWith("data:") || !MAY_BE_ERROR.test(line)) return false
  const event = parse(line.slice("data:".length))
  return Boolean(event?.error) || event?.type === "error" || event?.type === "response.failed"
}

export function errorMessage(body: string): string | undefined {
  return body.match(/"message":\s*"((?:[^"\\]|\\.)+)"/)?.[1]
}
