import { splitModel } from "../model-ref.ts"
import type { Offer } from "../offer.ts"
import type { Instance } from "./context.ts"
import { type ModelRef, portModel } from "./names.ts"

/** A request to this gets an empty answer without leaving the process. */
const NOWHERE = "data:,"

export function isVirtual(offer: Offer, model: ModelRef): boolean {
  return offer.virtualModels.some(({ id }) => id === portModel(model).model)
}

export async function registerVirtualModels({ ctx, offer }: Instance): Promise<void> {
  if (offer.virtualModels.length === 0) return
  await ctx.provider.transform((providers: any) => {
    for (const { id, name } of offer.virtualModels) {
      const { providerID, modelID } = splitModel(id)
      providers.update(providerID, (provider: any) => {
        provider.activation = "enabled"
        provider.package = "@opencode/ai/providers/openai-compatible"
        provider.settings = { baseURL: NOWHERE, apiKey: "none" }
      })
      providers.models.update(providerID, modelID, (model: any) => {
        model.name = name
        // The host's default is the newest model, and those that the user described date from 0.
        model.time = { released: -1 }
      })
    }
  })
  const optional = offer.virtualModels.filter((model) => model.optional).map(({ id }) => splitModel(id))
  if (optional.length === 0) return
  await ctx.model.transform((models: any) => {
    // The host has a favourite among its free models, but only while it lists nothing else.
    if (models.list().some((model: any) => !isVirtual(offer, model) && !isHostsFree(model))) return
    for (const { providerID, modelID } of optional) models.remove(providerID, modelID)
  })
}

function isHostsFree({ providerID, cost }: any): boolean {
  return providerID === "opencode" && cost.every(({ input }: any) => !(input > 0))
}
