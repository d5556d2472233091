import { messageOf } from "../base/errors.ts"

/** What is kept of one request body or one response. */
export const MAX_BODY_BYTES = 32 * 1024 * 1024

export type BodyEnd = { at: number; cancelled?: boolean; error?: string }

export type Capture = {
  respondedAt: number
  /** The bytes that passed and that the recorder has not taken yet. */
  chunks: Uint8Array[]
  truncated: boolean
  ended: Promise<BodyEnd>
}

/**
 * Gives back an equal response that notes its bytes as the host reads them. A clone would read on after the host
 * cancels, and the provider would go on generating and billing.
 */
export function tapResponse(original: Response): { response: Response; capture: Capture } {
  const { promise: ended, resolve: end } = Promise.withResolvers<BodyEnd>()
  const capture: Capture = { respondedAt: Date.now(), chunks: [], truncated: false, ended }
  // A host may drop an error response unread, and its body is the reason to look at the trace.
  const reader = (original.ok ? original : original.clone()).body?.getReader()
  if (!reader) {
    end({ at: Date.now() })
    return { response: original, capture }
  }

  let size = 0
  const source: UnderlyingDefaultSource<Uint8Array> = {
    async pull(controller) {
      try {
        const { done, value } = await reader.read()
        if (done) {
          end({ at: Date.now() })
          return controller.close()
        }
        controller.enqueue(value)
        if (size < MAX_BODY_BYTES) capture.chunks.push(value.slice(0, MAX_BODY_BYTES - size))
        size += value.length
        capture.truncated = size > MAX_BODY_BYTES
      } catch (error) {
        end({ at: Date.now(), error: messageOf(error) })
        controller.error(error)
      }
    },
    cancel(reason) {
      end({ at: Date.now(), cancelled: true })
      return reader.cancel(reason)
    },
  }
  const body = new ReadableStream(source, { highWaterMark: 0 })
  if (!original.ok) {
    // Settled, because a failure is in `ended` already.
    void Promise.allSettled([body.pipeTo(new WritableStream())])
    return { response: original, capture }
  }
  const { status, statusText, headers, url, redirected } = original
  const response = new Response(body, { status, statusText, headers })
  Object.defineProperties(response, { url: { value: url }, redirected: { value: redirected } })
  return { response, capture }
}
