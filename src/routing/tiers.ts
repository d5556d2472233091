import type { Config } from "../config/schema.ts"

export const TIERS = ["quick", "standard", "advanced"] as const

export type Tier = (typeof TIERS)[number]

/** The provider of the model picker's entries, such as `adaptive/auto`, that hand the choice to routing. */
const ADAPTIVE = "adaptive/"

export function isTier(name: unknown): name is Tier {
  return TIERS.includes(name as Tier)
}

export function tierAbove(tier: Tier): Tier | undefined {
  return TIERS[TIERS.indexOf(tier) + 1]
}

export function hasTiers({ routing }: Config): boolean {
  return TIERS.some((tier) => routing.tiers[tier].length > 0)
}

export function usesTiers(config: Config): boolean {
  return config.routing.mode !== "off" && hasTiers(config)
}

export function isAdaptive(model: string | undefined): boolean {
  return model?.startsWith(ADAPTIVE) ?? false
}

/** The tier that a picker entry names. `adaptive/auto` and real models name none. */
export function pickedTier(model: string | undefined): Tier | undefined {
  return TIERS.find((tier) => model === ADAPTIVE + tier)
}

/** With no tiers they are listed all the same, since picking one offers a proposal. */
export function pickerEntries(config: Config): { id: string; name: string; optional: boolean }[] {
  return ["auto", ...TIERS].map((name) => ({
    id: ADAPTIVE + name,
    name: `Adaptive (${name})`,
    optional: !hasTiers(config),
  }))
}
