import type { ModelInfo } from "../host/port.ts"

/** An agent's prompt and tools alone would crowd a smaller window. */
const SMALLEST_CONTEXT = 16_000
/** US dollars for a million tokens of output. Above it are models for single hard questions, not for many steps. */
const HIGHEST_PRICE = 75
/** Prices fall, so an old model's says little about how it compares with a new one. */
const CURRENT_FOR_MS = 183 * 86_400_000

/** Catalogues say of these that they call tools, like any other. */
const OTHER_PURPOSE =
  /computer-use|deep-?research|realtime|voxtral|guard|cyber|moderation|embed|\b(live|audio|voice|tts|image|search|router|auto)\b/i
/** The same model at another speed and price, or a dated copy of it. */
const EDITION = /[-:](fast|ultrafast|highspeed|flex|batch|free|pro|customtools|\d{8}|\d{4}-\d\d-\d\d)$/

/** Each narrows one provider's listed models, unless it would leave none. */
const PREFERENCES: ((model: ModelInfo, others: ModelInfo[]) => boolean)[] = [
  ({ id }, others) => !others.some((other) => other.id !== id && other.id === id.replace(EDITION, "")),
  ({ id }) => !id.endsWith("-latest"),
  ({ reasoning }) => reasoning,
  // Fewer than 15 billion parameters, by its name.
  ({ id }) => !/\b(\d|1[0-4])b\b/.test(id),
  // Beside paid models, a free one is a toy or tightly limited.
  ({ cost }) => cost.output > 0,
  (model, others) => others.every((other) => lead(other, model) <= CURRENT_FOR_MS),
  (model, others) => !others.some((other) => isSuccessor(other, model)),
]

export function servesAgents({ tools, context, inputs }: ModelInfo): boolean {
  return tools && inputs.includes("text") && (context === 0 || context >= SMALLEST_CONTEXT)
}

/** The models worth proposing for work on code. One that the user has described is only required to serve an agent. */
export function codingModels(models: ModelInfo[]): ModelInfo[] {
  const able = models.filter(servesAgents)
  const byProvider = Map.groupBy(able.filter(isListedForText), ({ id }) => id.split("/")[0])
  const preferred = [...byProvider.values()].flatMap((listed) =>
    PREFERENCES.reduce((left, prefers) => {
      const kept = left.filter((model) => prefers(model, left))
      return kept.length > 0 ? kept : left
    }, listed),
  )
  return [...able.filter(({ listing }) => !listing), ...preferred]
}

function isListedForText({ id, cost, listing }: ModelInfo): boolean {
  if (!listing || listing.deprecated || listing.outputs.some((kind) => kind !== "text")) return false
  return cost.output <= HIGHEST_PRICE && !OTHER_PURPOSE.test(id.slice(id.indexOf("/")))
}

/** How much later `a` came out than `b`. */
export function lead(a: ModelInfo, b: ModelInfo): number {
  return (a.listing?.released ?? 0) - (b.listing?.released ?? 0)
}

function isSuccessor(a: ModelInfo, b: ModelInfo): boolean {
  return Boolean(a.listing?.family) && a.listing?.family === b.listing?.family && lead(a, b) > 0
}

/** For a million tokens. */
export function priceOf({ cost }: ModelInfo): string {
  return cost.input + cost.output > 0 ? `$${cost.input} in, $${cost.output} out` : "no price"
}
