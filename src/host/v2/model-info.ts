import type { ModelInfo } from "../port.ts"
import { portModel } from "./names.ts"

/** One entry of the host's model list, without its settings, which hold the key. */
export function toModelInfo(model: any, providerPackage = ""): ModelInfo {
  const { input = 0, output = 0 } = model.cost.find((cost: any) => !cost.tier) ?? {}
  return {
    id: portModel(model).model,
    adapter: model.package ?? providerPackage,
    variants: model.variants.map(({ id }: any) => id),
    context: model.limit.context,
    inputs: model.capabilities.input,
    tools: model.capabilities.tools,
    // The catalogue has no such flag: it gives a reasoning model variants.
    reasoning: model.variants.length > 0,
    cost: { input, output },
  }
}
