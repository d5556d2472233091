import { setImmediate as nextTurn, setTimeout as pause } from "node:timers/promises"
import type { Moments } from "../host/moments.ts"
import { fields, parseBody } from "./formats/wire.ts"
import { redactHeaders, redactUrl, scrubberFor } from "./redact.ts"
import { pruneIfDue, type Retention } from "./retention.ts"
import { sentParts } from "./sent-parts.ts"
import { type BodyEnd, type Capture, MAX_BODY_BYTES } from "./tap.ts"
import { type Owner, openRecord } from "./writer.ts"
import { signIn } from "./writers.ts"

/** How often an unfinished stream reaches the disk. */
const FLUSH_MS = 500
/** A response that the host neither reads nor cancels is given up after this long without a byte. */
const ABANDON_MS = 60 * 60 * 1000

export type Destination = Pick<Owner, "store" | "project" | "task"> & { retention: Retention }

/** Follows one exchange to its end and saves it. Nothing that the host does waits for this. */
export async function recordExchange(
  moment: Moments["exchange"],
  requestBody: string,
  capture: Capture,
  { store, project, task, retention }: Destination,
): Promise<void> {
  const { sessionID, parentID, agent, model, purpose, startedAt, request, response } = moment
  const { scrub, scrubStream } = scrubberFor(request.url, request.headers)
  const sent = scrub(requestBody)
  const body = parseBody(sent.slice(0, MAX_BODY_BYTES))
  const type = response.headers.get("content-type")
  const streamed = type ? type.includes("event-stream") : response.ok && fields(body).stream === true
  const head = { status: response.status, headers: redactHeaders(response.headers), streamed }

  await nextTurn()
  const open = openRecord(
    { store, id: sessionID, parentID, project, task },
    {
      agent,
      model,
      purpose,
      startedAt,
      respondedAt: capture.respondedAt,
      parts: sentParts(
        sessionID,
        model,
        request.url,
        sent === requestBody ? body : parseBody(requestBody.slice(0, MAX_BODY_BYTES)),
      ),
      request: {
        method: request.method,
        url: scrub(redactUrl(request.url)),
        headers: redactHeaders(request.headers),
        body,
      },
      response: head,
    },
  )

  let whole = ""
  const { at, cancelled, error } = await follow(capture, (text) => {
    if (streamed) open.appendStream(scrub(text))
    whole += text
  })
  if (streamed) open.replaceStream(scrubStream(whole))
  const bytes = open.finish({
    endedAt: at,
    cancelled,
    error: error && scrub(error).replace(/https?:\/\/[^\s"']+/g, redactUrl),
    truncated: capture.truncated || sent.length > MAX_BODY_BYTES || undefined,
    response: streamed ? head : { ...head, body: parseBody(scrub(whole)) },
  })
  await pruneIfDue(store, bytes, retention)
}

/** Hands the response over in whole lines, so that a key is never split between two pieces. */
async function follow(capture: Capture, take: (text: string) => void): Promise<BodyEnd> {
  const decoder = new TextDecoder()
  let held = ""
  let heardAt = Date.now()
  for (;;) {
    let end = await Promise.race([capture.ended, pause(FLUSH_MS, undefined, { ref: false })])
    if (end) await nextTurn()
    else signIn()
    if (capture.chunks.length > 0) heardAt = Date.now()
    if (Date.now() - heardAt > ABANDON_MS) end ??= { at: heardAt, error: "Nothing arrived for an hour" }

    held += decoder.decode(Buffer.concat(capture.chunks.splice(0)), { stream: !end })
    const cut = end ? held.length : held.lastIndexOf("\n") + 1
    if (cut > 0) take(held.slice(0, cut))
    held = held.slice(cut)
    if (end) return end
  }
}
