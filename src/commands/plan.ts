import planText from "../../fragments/plan.md" with { type: "text" }
import { fill } from "../base/template.ts"
import { takeAutoEffort } from "../routing/auto-effort.ts"
import type { Command } from "./command.ts"

export const planCommand: Command = {
  name: "plan",
  description: "Plan a task as a graph, and show it for approval",
  run(typed, sessionID) {
    const { text, notes } = takeAutoEffort(typed, sessionID)
    if (!text) throw new Error("say what to do, as in: /plan add CSV export")
    return { send: text, notes: [fill(planText), ...notes] }
  },
}
