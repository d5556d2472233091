import analyze from "../../fragments/analyze.md" with { type: "text" }
import evolve from "../../fragments/evolve.md" with { type: "text" }
import search from "../../fragments/search.md" with { type: "text" }
import think from "../../fragments/think.md" with { type: "text" }
import ultrawork from "../../fragments/ultrawork.md" with { type: "text" }
import reminder from "../../rules/mode-reminder.md" with { type: "text" }
import { sessionState } from "../base/session-state.ts"
import { fill } from "../base/template.ts"

export const MODES = ["ultrawork", "search", "analyze", "think", "evolve"] as const

export type Mode = (typeof MODES)[number]

const TEXTS: Record<Mode, string> = { ultrawork, search, analyze, think, evolve }

type ModeState = {
  /** Asked for by a keyword or a command, for the message that is on its way. */
  requested: Mode[]
  active: Mode[]
  isMidTurn?: boolean
  /** Modes whose full text is in the history that the model still sees. */
  explained: Set<Mode>
}

export const modeState = sessionState<ModeState>(() => ({ requested: [], active: [], explained: new Set() }))

/** The modes of the current turn. They last until the message that starts the next. */
export function activeModes(sessionID: string): Mode[] {
  return modeState(sessionID).active
}

/** The mode's full text if the session's history lacks it, else one line that points back to it. */
export function explainMode(sessionID: string, mode: Mode): string {
  const { explained } = modeState(sessionID)
  if (explained.has(mode)) return fill(reminder, { mode })
  explained.add(mode)
  return `<${mode}-mode>\n${TEXTS[mode].trim()}\n</${mode}-mode>`
}
