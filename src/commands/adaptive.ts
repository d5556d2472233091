import type { App } from "../app.ts"
import { allHealth, markHealthy } from "../routing/health.ts"
import { cancelParking } from "../routing/parking.ts"
import { doctorReport, healthReport, statusReport, tiersReport, whyReport } from "../routing/reports.ts"
import { choicesOf, updateChoices } from "../routing/session-choices.ts"
import { isAdaptive, usesTiers } from "../routing/tiers.ts"
import { resumeNow } from "../routing/waking.ts"
import type { Command } from "./command.ts"

const USAGE = "status | why | tiers | health [MODEL|all] | resume | cancel | observe on|off | doctor"

export const adaptive: Command = {
  name: "adaptive",
  description: `Model routing: ${USAGE}`,
  run: async (text, sessionID, app) => ({ show: await answer(text, sessionID, app) }),
}

async function answer(text: string, sessionID: string, app: App): Promise<string> {
  const [first, ...words] = text.split(/\s+/)
  const verb = first?.toLowerCase() || "status"
  const rest = words.join(" ")
  if (verb === "health") return rest ? heal(rest) : healthReport()
  if (verb === "observe") return observe(rest.toLowerCase(), sessionID, app)

  switch (rest ? undefined : verb) {
    case "status":
      return statusReport(app, sessionID)
    case "why":
      return whyReport(sessionID)
    case "tiers":
      return tiersReport(app)
    case "doctor":
      return doctorReport(app)
    case "resume":
      return (await resumeNow(app, sessionID)) > 0
        ? "Continuing the parked work."
        : "Nothing is parked in this session."
    case "cancel":
      return cancelParking(sessionID) > 0 ? "The parked work will not continue." : "Nothing is parked in this session."
    default:
      throw new Error(`"${text.slice(0, 80)}" is not one of: ${USAGE}`)
  }
}

function heal(name: string): string {
  const marked = allHealth().map(({ model }) => model)
  const chosen = marked.filter((model) => name === "all" || model === name)
  if (chosen.length === 0) return `Nothing is on record against ${name.slice(0, 80)}.\n${healthReport()}`
  for (const model of chosen) markHealthy(model)
  return `Marked healthy: ${chosen.join(", ")}.`
}

function observe(value: string, sessionID: string, app: App): string {
  if (value !== "on" && value !== "off") throw new Error("Type /adaptive observe on, or /adaptive observe off.")
  if (value === "on") {
    const { selected } = updateChoices(sessionID, { observe: true })
    const still = isAdaptive(selected) ? ` ${selected} is still routed, so pick a normal model too.` : ""
    return `This session keeps its model; /adaptive why tells what routing would choose.${still}`
  }
  if (!usesTiers(app.config())) throw new Error("There are no tiers to route by: see /adaptive tiers and routing.mode.")
  const over = choicesOf(sessionID).byHand ? ", in place of the model you picked" : ""
  updateChoices(sessionID, { observe: false, byHand: false })
  return `Routing chooses this session's model from your next message${over}.`
}
