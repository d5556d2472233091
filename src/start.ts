import type { PluginInput } from "@opencode-ai/plugin"
import type { Context } from "./host/v2/context.ts"
import { startPlugin } from "./plugin.ts"

// Each host loads only its own adapter.

export async function startOnV1(input: PluginInput): Promise<unknown> {
  const { createServer } = await import("./host/v1/index.ts")
  return createServer(startPlugin)(input)
}

export async function startOnV2(ctx: Context): Promise<unknown> {
  const { createSetup } = await import("./host/v2/index.ts")
  return createSetup(startPlugin)(ctx)
}
