import { sessionState } from "../../base/session-state.ts"
import type { Moments } from "../moments.ts"
import type { Instance } from "./context.ts"
import { portModel } from "./names.ts"
import { stateOf } from "./state.ts"
import { isVirtual } from "./virtual-models.ts"

type Exchange = Moments["exchange"]
type Sent = Pick<Exchange, "request" | "startedAt">

const PURPOSES: Record<string, Exchange["purpose"]> = { primary: "agent", title: "title", compaction: "compaction" }

/** No hook tells that a request got no response. A title's runs beside the turn, so its end is not known at all. */
const awaited = sessionState<{ giveUp?(error?: string): unknown }>(() => ({}))

export function noteSent({ offer }: Instance, event: any, sent: Sent): void {
  if (event.kind === "title" || isVirtual(offer, event.model)) return
  awaited(event.sessionID).giveUp = (error) => offer.dispatch("unanswered", { ...factsOf(event, sent), error })
}

/** The session's request has failed with this error or, with none, was stopped. */
export function announceSilence(sessionID: string, error?: string): void {
  const { giveUp } = awaited(sessionID)
  awaited(sessionID).giveUp = undefined
  void giveUp?.(error)
}

/** Puts a response to the `exchange` hooks, however it came, and gives back the one to read. */
export async function announceResponse(
  { offer }: Instance,
  event: any,
  { response, ...sent }: Sent & Pick<Exchange, "response">,
): Promise<Response> {
  if (isVirtual(offer, event.model)) return response
  if (event.kind !== "title") awaited(event.sessionID).giveUp = undefined
  const { turn } = stateOf(event.sessionID)
  if (turn && event.kind === "primary") turn.headers = response.headers
  return (await offer.dispatch("exchange", { ...factsOf(event, sent), response })).response
}

function factsOf({ sessionID, agent, kind, model }: any, sent: Sent): Omit<Exchange, "response"> {
  return {
    sessionID,
    parentID: sent.request.headers.get("x-opencode-parent-session-id") ?? undefined,
    agent,
    model: portModel(model).model,
    purpose: PURPOSES[kind] ?? "other",
    ...sent,
  }
}
