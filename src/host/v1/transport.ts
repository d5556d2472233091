import { messageOf } from "../../base/errors.ts"
import { sessionState } from "../../base/session-state.ts"
import type { RequestFailure } from "../moments.ts"
import { VIRTUAL_URL } from "./catalogue.ts"
import { modelSwitch, queue } from "./posts.ts"
import { refusal } from "./refusal.ts"
import { withChosenTools } from "./sent-tools.ts"
import { memoryOf, type Purpose, type Step } from "./sessions.ts"
import { withSignatures } from "./signatures.ts"
import { errorMessage, watchStream } from "./stream.ts"

/** The host sends it by itself only from 1.19. */
export const SESSION_HEADER = "x-opencode-session-id"

/** A title request runs beside the agent's, with the same session header. */
export const PURPOSE_HEADER = "x-opencode-ultra-purpose"

/** Each recovery is another step of the host's loop, which has no bound of its own. */
const MAX_RECOVERIES_IN_A_ROW = 50

type Call = { sessionID: string; step: Step; signal?: AbortSignal | null }

const recoveries = sessionState(() => ({ count: 0 }))
let isWrapped = false

/** The host has no hook for a response. Wrapping the global `fetch` leaves a login plugin's own `fetch` in place. */
export function wrapFetch(): void {
  if (isWrapped) return
  isWrapped = true
  const original = globalThis.fetch
  const wrapped = (input: RequestInfo | URL, init?: RequestInit): Promise<Response> => {
    if (String(input).startsWith(VIRTUAL_URL)) return Promise.resolve(emptyStream())
    const request = input instanceof Request ? input : undefined
    const headers = new Headers(init?.headers ?? request?.headers)
    const sessionID = headers.get(SESSION_HEADER)
    const purpose = (headers.get(PURPOSE_HEADER) ?? "agent") as Purpose
    const step = sessionID && memoryOf(sessionID).steps[purpose]
    if (!step) return original(input, init)

    const copy = request?.clone()
    const url = request?.url ?? String(input)
    const sent = withSignatures(url, withChosenTools(sessionID, init))
    const exchange = async (): Promise<Response> => {
      const { offer } = step.instance
      const facts = {
        sessionID,
        parentID: memoryOf(sessionID).info?.parentID,
        agent: step.agent,
        model: step.model.model,
        purpose,
        startedAt: Date.now(),
        request: {
          url,
          method: init?.method ?? request?.method ?? "GET",
          headers,
          body: () => (sent?.body || !copy ? new Response(sent?.body) : copy.clone()).text(),
        },
      }
      const response = await original(input, sent).catch(async (error) => {
        await offer.dispatch("unanswered", {
          ...facts,
          error: error?.name === "AbortError" ? undefined : messageOf(error),
        })
        throw error
      })
      return (await offer.dispatch("exchange", { ...facts, response })).response
    }
    const call = { sessionID, step, signal: init?.signal ?? request?.signal }
    return purpose === "agent" ? withRecovery(call, exchange()) : exchange()
  }
  globalThis.fetch = Object.assign(wrapped, original, { preconnect: original.preconnect })
}

async function withRecovery(call: Call, pending: Promise<Response>): Promise<Response> {
  call.step.finish = Promise.resolve("failure")
  const response = await pending.catch(async (error) => {
    if (!(await recover(call, { headers: {}, body: "", message: messageOf(error) }))) throw error
  })
  if (!response) return emptyStream()
  if (!response.ok) {
    const { status, headers } = response
    const body = await response.text()
    const message = errorMessage(body) ?? `HTTP ${status}`
    const recovered = await recover(call, { status, headers: Object.fromEntries(headers), body, message })
    return recovered ? emptyStream() : new Response(body, response)
  }

  // Once the host has given up on a stream, only its own retry can follow.
  const watched = watchStream(response, async (failure) => !call.signal?.aborted && recover(call, failure))
  call.step.finish = watched.finish
  void watched.finish.then((finish) => {
    if (finish !== "failure") recoveries(call.sessionID).count = 0
  })
  return watched.response
}

/** The step ends with no finish reason, so the host takes another, on the model of the latest message. */
function emptyStream(): Response {
  return new Response("", { headers: { "content-type": "text/event-stream" } })
}

async function recover({ sessionID, step, signal: request }: Call, failure: RequestFailure): Promise<boolean> {
  // A timeout aborts the request too, with a reason of its own.
  if (request?.aborted && request.reason?.name === "AbortError") return false
  const memory = memoryOf(sessionID)
  const { signal } = memory.working
  const { instance, agent, model } = step
  const { recovery } = await instance.offer.dispatch("failure", { sessionID, agent, model, failure, signal })
  if (!recovery || signal.aborted) return false

  if (recovery.action === "continue" && ++recoveries(sessionID).count <= MAX_RECOVERIES_IN_A_ROW) {
    await queue(instance.api, sessionID, modelSwitch(recovery.model))
    return true
  }
  recoveries(sessionID).count = 0
  const error = refusal(recovery.action === "stop" ? recovery.message : failure.message)
  memory.stoppedOn = failure.status
  if (memory.turn) memory.turn.refusal = error
  throw error
}
