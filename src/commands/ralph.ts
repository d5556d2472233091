import ralphText from "../../fragments/ralph.md" with { type: "text" }
import { fill } from "../base/template.ts"
import { takeAutoEffort } from "../routing/auto-effort.ts"
import type { Command } from "./command.ts"

export const ralphCommand: Command = {
  name: "ralph",
  description: "Work on one goal in a loop until its check passes",
  run(typed, sessionID) {
    const { text, notes } = takeAutoEffort(typed, sessionID)
    if (!text) throw new Error("say what to do, as in: /ralph make the tests pass")
    return { send: text, notes: [fill(ralphText), ...notes] }
  },
}
