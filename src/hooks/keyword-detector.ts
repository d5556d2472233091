import { detectModes } from "../prompt/keywords.ts"
import { modeState } from "../prompt/modes.ts"
import type { Hook } from "./hook.ts"

export const keywordDetector: Hook = {
  name: "keyword-detector",
  message({ sessionID, isRoot, fromUser, text }) {
    if (isRoot && fromUser) modeState(sessionID).requested.push(...detectModes(text))
    return undefined
  },
}
