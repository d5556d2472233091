import type { App } from "../app.ts"
import { formatDuration } from "../base/format.ts"
import type { Config } from "../config/schema.ts"
import type { ModelChoice } from "../host/port.ts"
import { toChoice } from "./candidates.ts"
import { type Allowance, knownCapacity, spentModels } from "./capacity.ts"
import { currentWorld } from "./decide.ts"
import { allHealth, describeSetback } from "./health.ts"
import { isRouted } from "./own-session.ts"
import { describeTime, MAX_WAKES, type Parked, waitingWork } from "./parking.ts"
import { describeProposal } from "./proposal.ts"
import { describeReceipt, receiptsOf } from "./receipts.ts"
import { misfit, modelLabel, SPENT, type World, whyNot } from "./route.ts"
import { choicesOf } from "./session-choices.ts"
import { routingSummary } from "./summary.ts"
import { hasTiers, TIERS, usesTiers } from "./tiers.ts"

const RECEIPTS_SHOWN = 10
const CAPACITIES_SHOWN = 6

export const NOTHING_ROUTED = "Routing has changed nothing here: every agent is on the session's model."

/** It reads only the journal, so the terminal UI can call it too. On its home screen there is no session. */
export function statusReport(config: Config, directory: string, sessionID = ""): string {
  const { mode, pin } = config.routing
  const choices = choicesOf(sessionID)
  const { model, tier, pause } = sessionID ? routingSummary(sessionID) : {}
  const subject = sessionID ? "this session is" : "a new session would be"
  const control = choices.byHand ? "on the model you picked" : isRouted(choices, config) ? "routed" : "not routed"
  return [
    `Mode: ${mode}. Delegated tasks ${usesTiers(config) ? "use tiers" : "use no tiers"}; ${subject} ${control}.`,
    model && `Model: ${model}${tier ? `, tier ${tier}` : ""}`,
    pin && `Pinned: ${modelLabel(toChoice(pin))}`,
    choices.askedTier && `Tier asked for by the agent: ${choices.askedTier}`,
    pause?.kind === "waiting" && `Waiting until ${describeTime(pause.until)}`,
    ...parkedLines(directory, sessionID),
    ...capacityLines(),
  ]
    .filter(Boolean)
    .join("\n")
}

function capacityLines(now = Date.now()): string[] {
  const known = [...knownCapacity(now)].slice(0, CAPACITIES_SHOWN)
  if (known.length === 0) return ["Capacity: unknown, since no provider has reported any lately."]
  return known.map(
    ([model, all]) => `Capacity of ${model}: ${all.map((one) => describeAllowance(one, now)).join("; ")}`,
  )
}

function describeAllowance(allowance: Allowance, now: number): string {
  const { name, until } = allowance
  if ("percentLeft" in allowance) return `${allowance.percentLeft}% of the ${name} window left`
  const { left, limit } = allowance
  const reset = left === 0 ? `, for ${formatDuration(until - now)}` : ""
  return `${left}${limit ? ` of ${limit}` : ""} ${name} left${reset}`
}

export function parkedLines(directory: string, sessionID: string): string[] {
  const parked = waitingWork().filter((work) => work.directory === directory)
  return parked.map((work) => describeParked(work, sessionID))
}

function describeParked({ sessionID, runID, until, state, wakes }: Parked, here: string): string {
  const what = `${runID ?? "the turn"}${sessionID === here ? "" : ` of session ${sessionID}`}`
  const next = state === "held" ? "waits for /adaptive resume" : `wake ${wakes + 1} of ${MAX_WAKES}`
  return `Parked: ${what}, until ${describeTime(until)}; ${next}`
}

export function whyReport(sessionID: string): string {
  const receipts = receiptsOf(sessionID).slice(0, RECEIPTS_SHOWN).reverse()
  if (receipts.length === 0) return NOTHING_ROUTED
  return receipts
    .map((receipt) => `${new Date(receipt.at).toLocaleTimeString()} ${describeReceipt(receipt)}`)
    .join("\n")
}

export async function tiersReport(app: App): Promise<string> {
  const world = await currentWorld(app)
  const lines = TIERS.map((tier) => {
    const entries = world.config.routing.tiers[tier].map((entry) => describeEntry(toChoice(entry), world))
    return `${tier}: ${entries.join(", ") || "not set, so it inherits the session's model"}`
  })
  const advice = hasTiers(world.config)
    ? "To edit them, type /adaptive in the terminal UI, or run `opencode-ultra tiers`."
    : describeProposal(world.models)
  return [...lines, advice].join("\n")
}

function describeEntry(entry: ModelChoice, world: World): string {
  const problem = unfitForAny(entry, world) ?? whyNot(entry.model, world)
  return problem ? `${modelLabel(entry)} [${problem}]` : modelLabel(entry)
}

export function unfitForAny(entry: ModelChoice, world: World): string | undefined {
  return misfit(entry, { tokens: 0, inputs: [], tools: true }, world)
}

/** What keeps work away from each model that is not healthy. */
export function ailments(now = Date.now()): { model: string; text: string }[] {
  const failing = allHealth().flatMap(({ model, health: { kind, until, open } }) => {
    const out = until > now ? `: out until ${describeTime(until, now)}` : ""
    const breaker = open ? "; breaker open, so one request at a time may probe it" : ""
    return out || breaker ? { model, text: describeSetback(kind) + out + breaker } : []
  })
  const spent = [...spentModels(now)]
    .filter(([model]) => !failing.some((other) => other.model === model))
    .map(([model, until]) => ({ model, text: `${SPENT}: passed over until ${describeTime(until, now)}` }))
  return [...failing, ...spent]
}

export function healthReport(now = Date.now()): string {
  const lines = ailments(now).map(({ model, text }) => `${model} ${text}`)
  if (lines.length === 0) return "Every model is healthy."
  return [...lines, "/adaptive health PROVIDER/MODEL marks one healthy."].join("\n")
}
