import { detectModes } from "../prompt/keywords.ts"
import { modeState } from "../prompt/modes.ts"
import { autoEffortIn } from "../routing/auto-effort.ts"
import type { Hook } from "./hook.ts"

export const keywordDetector: Hook = {
  name: "keyword-detector",
  message({ sessionID, isRoot, fromUser, text, notes }) {
    if (!isRoot || !fromUser) return undefined
    const modes = detectModes(text)
    modeState(sessionID).requested.push(...modes)
    const takesFlag = modes.includes("ultrawork") || modes.includes("evolve")
    return takesFlag ? { notes: [...notes, ...autoEffortIn(text, sessionID)] } : undefined
  },
}
