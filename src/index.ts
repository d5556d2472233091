import type { PluginInput } from "@opencode-ai/plugin"
import type { Context } from "./host/v2/context.ts"
import { startPlugin } from "./plugin.ts"

/** OpenCode 1 calls `server` and OpenCode 2 calls `setup`. Each loads only its own adapter. */
export default {
  id: "opencode-ultra",
  async server(input: PluginInput): Promise<unknown> {
    const { createServer } = await import("./host/v1/index.ts")
    return createServer(startPlugin)(input)
  },
  async setup(ctx: Context): Promise<unknown> {
    // OpenCode 1 calls this as well, with a context that has no sessions.
    if (!ctx.session) return
    const { createSetup } = await import("./host/v2/index.ts")
    return createSetup(startPlugin)(ctx)
  },
}
