import { sessionState } from "../base/session-state.ts"
import { CHANNEL_VARIABLE, cliSessions } from "../headless/mailbox.ts"
import type { Hook } from "./hook.ts"

const stateOf = sessionState((): { opening?: string; spokenTo?: true } => ({}))

/**
 * `opencode-ultra run` and `worker` need a session to hang children on, but no orchestrating model. They send one
 * message, and this holds its request back for as long as they have work.
 */
export const cliOrders: Hook = {
  name: "cli-orders",
  essential: true,

  message({ sessionID, text }) {
    const channel = process.env[CHANNEL_VARIABLE]
    const opens = channel !== undefined && text.trim() === channel
    Object.assign(stateOf(sessionID), { opening: opens ? channel : undefined, spokenTo: true })
    if (opens) cliSessions.put(sessionID, true)
    return undefined
  },

  async request({ sessionID, agent }, app) {
    const { opening, spokenTo } = stateOf(sessionID)
    if (opening) await (await import("../headless/serve.ts")).serveOrders(app, opening, sessionID, agent)
    // OpenCode 2 would otherwise carry on with the turn of a CLI that was killed.
    return opening || (!spokenTo && cliSessions.get(sessionID))
      ? { refusal: "opencode-ultra has finished." }
      : undefined
  },
}
