import type { App } from "../app.ts"
import type { Config } from "../config/schema.ts"
import type { ModelChoice } from "../host/port.ts"
import { journal } from "../journal/database.ts"
import { toChoice } from "./candidates.ts"
import { currentWorld } from "./decide.ts"
import { allHealth, describeSetback } from "./health.ts"
import { isRouted } from "./own-session.ts"
import { describeTime, MAX_WAKES, type Parked, waitingWork } from "./parking.ts"
import { describeReceipt, receiptsOf } from "./receipts.ts"
import { misfit, modelLabel, type World } from "./route.ts"
import { choicesOf } from "./session-choices.ts"
import { routingSummary } from "./summary.ts"
import { isTier, TIERS, usesTiers } from "./tiers.ts"

const RECEIPTS_SHOWN = 10
const ANY_WORK = { tokens: 0, inputs: [], tools: true }

export function statusReport(app: App, sessionID: string): string {
  const config = app.config()
  const { mode, pin } = config.routing
  const choices = choicesOf(sessionID)
  const { model, tier, pause } = routingSummary(sessionID)
  const control = choices.byHand ? "on the model you picked" : isRouted(choices, config) ? "routed" : "not routed"
  const parked = waitingWork().filter((work) => work.directory === app.project.directory)
  return [
    `Mode: ${mode}. Delegated tasks ${usesTiers(config) ? "use tiers" : "use no tiers"}; this session is ${control}.`,
    model && `Model: ${model}${tier ? `, tier ${tier}` : ""}`,
    pin && `Pinned: ${modelLabel(toChoice(pin))}`,
    choices.askedTier && `Tier asked for by the agent: ${choices.askedTier}`,
    pause?.kind === "waiting" && `Waiting until ${describeTime(pause.until)}`,
    ...parked.map((work) => describeParked(work, sessionID)),
  ]
    .filter(Boolean)
    .join("\n")
}

function describeParked({ sessionID, runID, until, state, wakes }: Parked, here: string): string {
  const what = `${runID ?? "the turn"}${sessionID === here ? "" : ` of session ${sessionID}`}`
  const next = state === "held" ? "waits for /adaptive resume" : `wake ${wakes + 1} of ${MAX_WAKES}`
  return `Parked: ${what}, until ${describeTime(until)}; ${next}`
}

export function whyReport(sessionID: string): string {
  const receipts = receiptsOf(sessionID).slice(0, RECEIPTS_SHOWN).reverse()
  if (receipts.length === 0) return "Routing has changed nothing here: every agent is on the session's model."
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
  return [...lines, "`opencode-ultra tiers` proposes tiers from your connected models."].join("\n")
}

function describeEntry(entry: ModelChoice, world: World): string {
  const problem = misfit(entry, ANY_WORK, world) ?? world.outages.get(entry.model)?.why
  return problem ? `${modelLabel(entry)} [${problem}]` : modelLabel(entry)
}

export function healthReport(now = Date.now()): string {
  const lines = allHealth().flatMap(({ model, health: { kind, until, open } }) => {
    const breaker = open ? "; breaker open, so one request at a time may probe it" : ""
    if (until > now) return `${model} ${describeSetback(kind)}: out until ${describeTime(until, now)}${breaker}`
    return open ? `${model} ${describeSetback(kind)}${breaker}` : []
  })
  if (lines.length === 0) return "Every model is healthy."
  return [...lines, "/adaptive health PROVIDER/MODEL marks one healthy."].join("\n")
}

export async function doctorReport(app: App): Promise<string> {
  const world = await currentWorld(app)
  const { routing } = world.config
  const unusable = configuredModels(world.config).flatMap(([key, entry]) => {
    const problem = misfit(entry, ANY_WORK, world)
    return problem ? `${key}: ${entry.model} ${problem}` : []
  })
  const empty = Object.entries({ ...routing.agentTiers, pin: routing.pin }).flatMap(([name, tier]) =>
    isTier(tier) && routing.tiers[tier].length === 0 ? `${name} names the ${tier} tier, which has no models` : [],
  )
  const alone = TIERS.filter((tier) => routing.tiers[tier].length === 1)
  const findings = [
    ...unusable,
    ...empty,
    ...alone.map((tier) => `routing.tiers.${tier} has one model, so it has nowhere to fail over to`),
    routing.mode === "active" && !usesTiers(world.config) && "routing.mode is active, but there are no tiers",
    world.config.disabled_hooks.includes("model-routing") && "The model-routing hook is disabled: nothing fails over",
    journal().problem,
  ].filter(Boolean)
  const header = `OpenCode ${await app.host.version()}, ${world.models.length} connected models, mode ${routing.mode}.`
  return [header, ...(findings.length > 0 ? findings : ["No problems found."])].join("\n")
}

function configuredModels({ routing, agents, categories }: Config): [string, ModelChoice][] {
  const own = ({ model, variant }: Partial<ModelChoice>): ModelChoice[] => (model ? [{ model, variant }] : [])
  const lists = new Map<string, (string | ModelChoice)[]>()
  if (routing.pin && !isTier(routing.pin)) lists.set("routing.pin", [routing.pin])
  for (const tier of TIERS) lists.set(`routing.tiers.${tier}`, routing.tiers[tier])
  for (const [name, agent] of Object.entries(agents)) {
    lists.set(`agents.${name}`, [...own(agent), ...(agent.fallback_models ?? [])])
  }
  for (const [name, category] of Object.entries(categories)) {
    lists.set(`categories.${name}`, [...own(category), ...(category.models ?? [])])
  }
  return [...lists].flatMap(([key, list]) => list.map((entry): [string, ModelChoice] => [key, toChoice(entry)]))
}
