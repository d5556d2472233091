import type { Config } from "../config/schema.ts"
import type { ModelChoice, ModelInfo } from "../host/port.ts"
import { type Candidates, candidatesFor, type Demand, type Needs, unknownCategory } from "./candidates.ts"
import { type Effort, reasoningFor } from "./effort.ts"

/** A model that cannot be used before `until`. */
export type Outage = { until: number; why: string }

export type World = {
  config: Config
  models: ModelInfo[]
  outages: Map<string, Outage>
  /** Models whose provider has said that nothing is left before this time. They are tried only as a last resort. */
  spent?: Map<string, number>
  /** What each model's provider rejected: names of variants, or undefined for the reasoning option. */
  rejected?: Map<string, (string | undefined)[]>
}

export type Choice = {
  model: ModelChoice
  /** Provider options that give the effort on a model with no variants. */
  options?: Record<string, unknown>
  effort?: Effort & { applied: boolean }
  /** The candidates that fit the work. */
  candidates: Candidates
  reasons: string[]
}

export type Route =
  | ({ kind: "ready" } & Choice)
  /** Every candidate is out. The choice is the one that returns first. */
  | ({ kind: "unavailable"; until: number; reason: string } & Choice)
  | { kind: "refused"; reason: string }

export const TOO_LARGE = "allows your account fewer tokens a minute than this one request holds"
export const SPENT = "has no capacity left"

/** Chooses model and effort, with the reasons. Pure: the same demand and world give the same route. */
export function route(demand: Demand, world: World): Route {
  const badCategory = unknownCategory(demand.category, world.config)
  if (badCategory) return { kind: "refused", reason: badCategory }

  const all = candidatesFor(demand, world.config)
  const passedOver: string[] = []
  const entries = all.entries.filter((entry, index) => {
    // The inherited model is in use already, whatever the catalogue says of it.
    const unfit = all.inherits && index === 0 ? undefined : misfit(entry, demand.needs, world)
    const problem = demand.needs.tooLargeFor?.includes(entry.model) ? TOO_LARGE : unfit
    if (problem) passedOver.push(`${entry.model} ${problem}`)
    return !problem
  })
  const [favourite] = entries
  if (!favourite) {
    const reason = `No usable model for ${demand.agent} in ${all.source}: ${passedOver.join("; ") || "there is none"}`
    return { kind: "refused", reason }
  }

  const candidates = { ...all, entries }
  const backAt = (entry: ModelChoice): number => world.outages.get(entry.model)?.until ?? 0
  const healthy = entries.filter((entry) => backAt(entry) === 0)
  const refilledAt = (entry: ModelChoice): number => world.spent?.get(entry.model) ?? 0
  const isAvoided = (entry: ModelChoice): number => Number(Boolean(all.tier && demand.avoid?.includes(entry.model)))
  const [soonest = favourite] = entries.toSorted(
    (a, b) => backAt(a) - backAt(b) || refilledAt(a) - refilledAt(b) || isAvoided(a) - isAvoided(b),
  )
  const chosen = healthy.find((entry) => entry.model === demand.keep && refilledAt(entry) === 0) ?? soonest
  const out = entries
    .filter((entry) => !healthy.includes(entry) || (refilledAt(entry) > 0 && entry !== chosen))
    .map((entry) => `${entry.model} ${whyNot(entry.model, world)}`)
  const stayed = chosen === soonest ? [] : [`work in progress stays on ${chosen.model}`]

  const tuned = tune(chosen, candidates, demand, world)
  const reasons = [all.source, ...passedOver, ...out, ...stayed, ...describeEffort(tuned.effort)]
  if (healthy.length > 0) return { kind: "ready", ...tuned, candidates, reasons }
  return { kind: "unavailable", until: backAt(chosen), reason: out.join("; "), ...tuned, candidates, reasons }
}

/** Why work avoids a model for now, if it does. */
export function whyNot(model: string, { outages, spent }: World): string | undefined {
  return outages.get(model)?.why ?? (spent?.has(model) ? SPENT : undefined)
}

/** Why a model cannot do the work, if it cannot. */
export function misfit(entry: ModelChoice, needs: Needs, world: World): string | undefined {
  const model = describeModel(entry.model, world)
  if (!model) return "is not available"
  if (entry.variant && !model.variants.includes(entry.variant)) {
    return `has no variant "${entry.variant}" (it has ${model.variants.join(", ") || "none"})`
  }
  if (needs.tools && !model.tools) return "cannot call tools"
  const missing = needs.inputs.find((kind) => !model.inputs.includes(kind))
  if (missing) return `takes no ${missing} input`
  // A catalogue gives 0 for a context size it does not know.
  if (model.context > 0 && model.context < needs.tokens) {
    return `holds ${model.context} tokens, and about ${needs.tokens} are needed`
  }
  return undefined
}

/** The catalogue's entry, corrected by the user, and then by what the provider rejected. */
function describeModel(id: string, { models, config, rejected }: World): ModelInfo | undefined {
  const listed = models.find((candidate) => candidate.id === id)
  const model = listed && { ...listed, ...config.routing.capabilities[id] }
  const names = rejected?.get(id)
  if (!model || !names) return model
  return { ...model, reasoning: false, variants: model.variants.filter((variant) => !names.includes(variant)) }
}

function tune(
  entry: ModelChoice,
  candidates: Candidates,
  demand: Demand,
  world: World,
): Pick<Choice, "model" | "options" | "effort"> {
  const info = describeModel(entry.model, world)
  const variant = usualVariant(entry, demand, world)
  const usual = variant ? { model: entry.model, variant } : { model: entry.model }
  const effort = demand.effort ?? roleEffort(demand, world.config)
  if (!effort) return { model: usual }

  const fixed = candidates.pinned && !candidates.tier && entry.variant
  const reasoning = info && !fixed ? reasoningFor(info, effort, variant) : undefined
  const outcome = { ...effort, applied: reasoning !== undefined }
  if (reasoning && "variant" in reasoning) return { model: { ...usual, ...reasoning }, effort: outcome }
  return { model: usual, ...reasoning, effort: outcome }
}

/** The variant when no effort is asked for: the entry's own, a configured one, then the parent's. */
function usualVariant(entry: ModelChoice, demand: Demand, world: World): string | undefined {
  if (entry.variant && (demand.isOwn || entry !== demand.inherited)) return entry.variant
  const { categories, agents } = world.config
  const configured =
    demand.scope === "picked" ? [] : [categories[demand.category ?? ""]?.variant, agents[demand.agent]?.variant]
  const offered = describeModel(entry.model, world)?.variants ?? []
  return [...configured, demand.inherited?.variant].find((name) => name && offered.includes(name)) ?? entry.variant
}

function roleEffort({ agent, isOwn, inherited }: Demand, config: Config): Effort | undefined {
  if (isOwn && inherited?.variant) return undefined
  const level = config.routing.roles[agent]?.reasoning
  return level && { level, source: `routing.roles.${agent}` }
}

function describeEffort(effort: Choice["effort"]): string[] {
  if (!effort) return []
  return [`effort ${effort.level} from ${effort.source}, ${effort.applied ? "applied" : "not applied on this model"}`]
}

export function modelLabel({ model, variant }: ModelChoice): string {
  return variant ? `${model} (${variant})` : model
}
