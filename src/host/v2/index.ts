import type { StartPlugin } from "../offer.ts"
import { registerAgents } from "./agents.ts"
import type { Context, Instance } from "./context.ts"
import { followEvents } from "./events.ts"
import { type Catalogue, createHost } from "./host.ts"
import { logFailure } from "./log.ts"
import { mcpConnector } from "./mcp.ts"
import { registerMessages } from "./messages.ts"
import { explainPrompts } from "./permit.ts"
import { registerRareTools } from "./rare-tools.ts"
import { registerRequests } from "./requests.ts"
import { registerResponses } from "./responses.ts"
import { registerToolHooks } from "./tool-hooks.ts"
import { registerTools } from "./tools.ts"
import { registerIdle } from "./turn-end.ts"
import { registerVirtualModels } from "./virtual-models.ts"

/** The `setup` function that OpenCode 2 calls for each directory. What it returns is called when that closes. */
export function createSetup(start: StartPlugin): (ctx: Context) => Promise<() => Promise<void>> {
  return async (ctx) => {
    const catalogue: Catalogue = {}
    let instance: Instance
    const offer = start(createHost(ctx, () => instance, catalogue))
    const settle = await registerAgents(ctx, offer)
    let settling: Promise<unknown> | undefined
    instance = {
      ctx,
      offer,
      headless: false,
      settled: () => (settling ??= settle()),
      connectServers: mcpConnector(ctx, offer),
    }

    const registrations = [
      registerTools,
      registerToolHooks,
      explainPrompts,
      registerMessages,
      registerRequests,
      registerResponses,
      registerIdle,
      registerVirtualModels,
    ]
    await Promise.all(registrations.map((register) => register(instance)))
    await registerRareTools(instance)

    const closing = new AbortController()
    const forgetCatalogue = (): void => void Object.assign(catalogue, { models: undefined, agents: undefined })
    followEvents(instance, closing.signal, forgetCatalogue).catch(logFailure("Following events"))
    return () => {
      closing.abort()
      return offer.dispose()
    }
  }
}
