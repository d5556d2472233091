import type { PluginInput } from "@opencode-ai/plugin"
import manifest from "../package.json"
import type { Context } from "./host/v2/context.ts"

const firstCopy: unique symbol = Symbol.for(`${manifest.name}@${manifest.version}`)
const globals = globalThis as { [firstCopy]?: string }

/**
 * All instances share the module variables, so the rest of the package must be evaluated once. The path is computed
 * because, for each folder, OpenCode 2 evaluates again all that literal imports reach from here, lazy ones too. It is
 * kept for the process because a workspace may hold a copy of the package.
 */
function load(): Promise<typeof import("./start.ts")> {
  globals[firstCopy] ??= import.meta.resolve("./start.ts")
  return import(globals[firstCopy])
}

/** OpenCode 1 calls `server` and OpenCode 2 calls `setup`. */
export default {
  id: manifest.name,
  server: async (input: PluginInput): Promise<unknown> => (await load()).startOnV1(input),
  // OpenCode 1 calls this as well, with a context that has no sessions.
  setup: async (ctx: Context): Promise<unknown> => ctx.session && (await load()).startOnV2(ctx),
}
