import { sessionState } from "../base/session-state.ts"

export const MODES = ["ultrawork", "search", "analyze", "think", "evolve"] as const

export type Mode = (typeof MODES)[number]

type ModeState = {
  active: Mode[]
  /** Modes whose full text is in the history that the model still sees. */
  explained: Set<Mode>
}

export const modeState = sessionState<ModeState>("modes", () => ({ active: [], explained: new Set() }))

/** The modes of the current turn. They last until the user's next message. */
export function activeModes(sessionID: string): Mode[] {
  return modeState(sessionID).active
}
