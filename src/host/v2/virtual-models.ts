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
      })
    }
  })
}
