import type { ModelInfo } from "../port.ts"
import { portModel } from "./names.ts"

/** One entry of the host's model list, without its settings, which hold the key. */
export function toModelInfo(model: any, providerPackage = ""): ModelInfo {
  const { input = 0, output = 0, cache } = model.cost.find((cost: any) => !cost.tier) ?? {}
  const variants = model.variants.filter(({ settings }: any) => !settings?.disabled).map(({ id }: any) => id)
  const { family, status, capabilities } = model
  const released = model.time?.released
  return {
    id: portModel(model).model,
    adapter: model.package ?? providerPackage,
    variants,
    context: model.limit.context,
    inputs: capabilities.input,
    tools: capabilities.tools,
    // The catalogue has no such flag: it gives a reasoning model variants.
    reasoning: variants.length > 0,
    cost: { input, output, cacheRead: cache?.read || undefined },
    listing: released
      ? { family, released, outputs: capabilities.output, deprecated: status === "deprecated" }
      : undefined,
  }
}
