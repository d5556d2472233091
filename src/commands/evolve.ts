import { modeState } from "../prompt/modes.ts"
import { takeAutoEffort } from "../routing/auto-effort.ts"
import type { Command } from "./command.ts"

export const evolveCommand: Command = {
  name: "evolve",
  description: "Research this project's ecosystem and propose ranked improvements",
  run(typed, sessionID) {
    const { text, notes } = takeAutoEffort(typed, sessionID)
    modeState(sessionID).requested.push("evolve")
    return { send: text || "Propose improvements to this project.", notes }
  },
}
