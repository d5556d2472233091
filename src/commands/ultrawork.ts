import { modeState } from "../prompt/modes.ts"
import { takeAutoEffort } from "../routing/auto-effort.ts"
import type { Command } from "./command.ts"

export const ultrawork: Command = {
  name: "ultrawork",
  description: "Plan a task, run specialists in parallel and verify the result",
  run(typed, sessionID) {
    const { text, notes } = takeAutoEffort(typed, sessionID)
    if (!text) throw new Error("Give it a task, such as /ultrawork fix the failing tests")
    modeState(sessionID).requested.push("ultrawork")
    return { send: text, notes }
  },
}
