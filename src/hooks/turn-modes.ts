import { explainMode, MODES, modeState } from "../prompt/modes.ts"
import type { Hook } from "./hook.ts"

/** Starts the modes that were asked for. It stands apart from keyword-detector so that /ultrawork works without it. */
export const turnModes: Hook = {
  name: "turn-modes",
  message({ sessionID, isRoot, fromUser, notes }, app) {
    if (!isRoot || !fromUser) return
    const state = modeState(sessionID)
    const asked = MODES.filter((mode) => state.requested.includes(mode))
    // A message in the middle of a turn corrects that turn's work, and does not end its modes.
    state.active = MODES.filter((mode) => asked.includes(mode) || (state.isMidTurn && state.active.includes(mode)))
    state.requested = []
    if (asked.length === 0) return
    void app.host.show(sessionID, `Mode for this turn: ${state.active.join(", ")}`)
    return { notes: [...notes, ...asked.map((mode) => explainMode(sessionID, mode))] }
  },
  request({ sessionID, refusal }) {
    modeState(sessionID).isMidTurn = !refusal
    return undefined
  },
  idle: endTurn,
  aborted: endTurn,
  // If the turn goes on after all, its next request says so.
  failure: endTurn,
  compacted: forgetExplanations,
  undone: forgetExplanations,
}

function endTurn({ sessionID }: { sessionID: string }): undefined {
  modeState(sessionID).isMidTurn = false
}

function forgetExplanations({ sessionID }: { sessionID: string }): undefined {
  modeState(sessionID).explained.clear()
}
