import { explainMode, MODES, modeState } from "../prompt/modes.ts"
import type { Hook } from "./hook.ts"

/** Starts the modes that were asked for. It stands apart from keyword-detector so that /ultrawork works without it. */
export const turnModes: Hook = {
  name: "turn-modes",
  message({ sessionID, isRoot, fromUser, notes }, app) {
    if (!isRoot || !fromUser) return
    const state = modeState(sessionID)
    state.active = MODES.filter((mode) => state.requested.includes(mode))
    state.requested = []
    if (state.active.length === 0) return
    void app.host.show(sessionID, `Mode for this turn: ${state.active.join(", ")}`)
    return { notes: [...notes, ...state.active.map((mode) => explainMode(sessionID, mode))] }
  },
  compacted: forgetExplanations,
  undone: forgetExplanations,
}

function forgetExplanations({ sessionID }: { sessionID: string }): undefined {
  modeState(sessionID).explained.clear()
}
