import type { Moments } from "../moments.ts"
import type { Instance } from "./context.ts"
import { portModel } from "./names.ts"
import { stateOf } from "./state.ts"
import { isVirtual } from "./virtual-models.ts"

type Exchange = Moments["exchange"]

const PURPOSES: Record<string, Exchange["purpose"]> = { primary: "agent", title: "title", compaction: "compaction" }

/** Puts a response to the `exchange` hooks, however it came, and gives back the one to read. */
export async function announceResponse(
  { offer }: Instance,
  { sessionID, agent, kind, model }: any,
  wire: Pick<Exchange, "request" | "response" | "startedAt">,
): Promise<Response> {
  if (isVirtual(offer, model)) return wire.response
  const { turn } = stateOf(sessionID)
  if (turn && kind === "primary") turn.headers = wire.response.headers
  const exchange = await offer.dispatch("exchange", {
    sessionID,
    parentID: wire.request.headers.get("x-opencode-parent-session-id") ?? undefined,
    agent,
    model: portModel(model).model,
    purpose: PURPOSES[kind] ?? "other",
    ...wire,
  })
  return exchange.response
}
