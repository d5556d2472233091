import type { ModelInfo } from "../host/port.ts"
import { codingModels, lead } from "./coding-models.ts"
import { TIERS, type Tier } from "./tiers.ts"

const MODELS_PER_TIER = 3

/**
 * Splits the models that can do coding work into thirds. Catalogues hold no measure of quality, so price stands in for
 * it, then reasoning and context size. A tier is left empty when there are too few models.
 */
export function proposeTiers(models: ModelInfo[]): Record<Tier, string[]> {
  const ranked = codingModels(models).sort((a, b) => byStrength(a, b) || b.id.localeCompare(a.id))
  // Equals stay together, as each other's spares.
  const ranks = [
    ...Map.groupBy(ranked, (model) => ranked.findIndex((other) => byStrength(model, other) === 0)).values(),
  ]
  const tierAt = (index: number): Tier | undefined =>
    ranks.length === 1 ? "standard" : TIERS[Math.round((index / (ranks.length - 1)) * 2)]
  const band = (tier: Tier): ModelInfo[] => ranks.filter((_, index) => tierAt(index) === tier).flat()
  return {
    quick: shortlist(band("quick").sort(newestFirst)),
    standard: shortlist(band("standard").reverse().sort(newestFirst)),
    advanced: shortlist(band("advanced").reverse()),
  }
}

/** For a client with no dialogs. */
export function describeProposal(models: ModelInfo[]): string {
  const proposal = proposeTiers(models)
  const lines = TIERS.filter((tier) => proposal[tier].length > 0).map(
    (tier) => `- ${tier}: ${proposal[tier].join(", ")}`,
  )
  if (lines.length === 0) return "No connected model is fit for a tier. Connect a provider in OpenCode."
  const howToSave =
    "Nothing is saved until you confirm: type /adaptive in the terminal UI, or run `opencode-ultra tiers`."
  return ["Proposed from your connected models, by price and age:", ...lines, howToSave].join("\n")
}

function newestFirst(a: ModelInfo, b: ModelInfo): number {
  return lead(b, a)
}

function byStrength(a: ModelInfo, b: ModelInfo): number {
  const price = ({ cost }: ModelInfo): number => cost.input + cost.output
  return price(a) - price(b) || +a.reasoning - +b.reasoning || a.context - b.context
}

/** One model from each provider comes first, because a provider's models tend to fail together. */
function shortlist(models: ModelInfo[]): string[] {
  const ids = models.map(({ id }) => id)
  const firsts = Map.groupBy(ids, (id) => id.split("/")[0])
    .values()
    .flatMap((group) => group.slice(0, 1))
  return [...new Set([...firsts, ...ids])].slice(0, MODELS_PER_TIER)
}
