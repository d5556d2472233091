import type { App } from "../app.ts"
import { spentModels } from "./capacity.ts"
import { doctorReport } from "./doctor.ts"
import { allHealth, markHealthy } from "./health.ts"
import { cancelParking } from "./parking.ts"
import { healthReport, statusReport, tiersReport, whyReport } from "./reports.ts"
import { updateChoices } from "./session-choices.ts"
import { isAdaptive } from "./tiers.ts"
import { resumeNow } from "./waking.ts"

/** Does what `/adaptive TEXT` asks, and gives the reply. Undefined when the text asks for nothing known. */
export async function answer(text: string, sessionID: string, app: App): Promise<string | undefined> {
  const [first, ...words] = text.split(/\s+/)
  const verb = first?.toLowerCase() || "status"
  const rest = words.join(" ")
  if (verb === "health") return rest ? heal(rest) : healthReport()
  if (verb === "observe") return observe(rest.toLowerCase(), sessionID)

  switch (rest ? undefined : verb) {
    case "status":
      return statusReport(app.config(), app.project.directory, sessionID)
    case "why":
      return whyReport(sessionID)
    case "tiers":
      return tiersReport(app)
    case "doctor":
      return doctorReport(app, sessionID)
    case "resume":
      return (await resumeNow(app, sessionID)) > 0
        ? "Continuing the parked work."
        : "Nothing is parked in this session."
    case "cancel":
      return cancelParking(sessionID) > 0 ? "The parked work will not continue." : "Nothing is parked in this session."
    default:
      return undefined
  }
}

function heal(name: string): string {
  const marked = new Set([...allHealth().map(({ model }) => model), ...spentModels().keys()])
  const chosen = [...marked].filter((model) => name === "all" || model === name)
  if (chosen.length === 0) return `Nothing is on record against ${name.slice(0, 80)}.\n${healthReport()}`
  for (const model of chosen) markHealthy(model)
  return `Marked healthy: ${chosen.join(", ")}.`
}

function observe(value: string, sessionID: string): string {
  if (value !== "on" && value !== "off") throw new Error("Type /adaptive observe on, or /adaptive observe off.")
  const { selected } = updateChoices(sessionID, { observe: value === "on" })
  const what = value === "on" ? "/adaptive why tells what routing would choose" : "pick adaptive/auto to have it routed"
  const still = isAdaptive(selected) ? ` ${selected} is still routed, so pick a normal model too.` : ""
  return `This session keeps its model; ${what}.${still}`
}
