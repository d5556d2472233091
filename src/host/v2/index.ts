import { cached } from "../cached.ts"
import { noteLoaded } from "../instances.ts"
import type { StartPlugin } from "../offer.ts"
import { registerAgents } from "./agents.ts"
import type { Context, Instance } from "./context.ts"
import { followEvents } from "./events.ts"
import { createHost } from "./host.ts"
import { logFailure } from "./log.ts"
import { mcpConnector, moveServersToWorkspace } from "./mcp.ts"
import { registerMessages } from "./messages.ts"
import { explainPrompts } from "./permit.ts"
import { registerRareTools } from "./rare-tools.ts"
import { registerRequests } from "./requests.ts"
import { registerResponses } from "./responses.ts"
import { registerSockets } from "./sockets.ts"
import { registerToolHooks } from "./tool-hooks.ts"
import { registerTools } from "./tools.ts"
import { registerIdle } from "./turn-end.ts"
import { registerVirtualModels } from "./virtual-models.ts"

/** The `setup` function that OpenCode 2 calls for each directory. What it returns is called when that closes. */
export function createSetup(start: StartPlugin): (ctx: Context) => Promise<() => Promise<void>> {
  return async (ctx) => {
    let instance: Instance
    const host = createHost(ctx, () => instance)
    const offer = start(host)
    const settle = await registerAgents(ctx, offer)
    instance = {
      ctx,
      offer,
      headless: false,
      settled: cached(settle),
      connectServers: mcpConnector(ctx, offer),
    }

    const registrations = [
      registerTools,
      registerToolHooks,
      explainPrompts,
      registerMessages,
      registerRequests,
      registerResponses,
      registerSockets,
      registerIdle,
      registerVirtualModels,
      moveServersToWorkspace,
    ]
    await Promise.all(registrations.map((register) => register(instance)))
    await registerRareTools(instance)

    const closing = new AbortController()
    const forgetCatalogue = (): void => {
      host.models.forget()
      host.agents.forget()
    }
    followEvents(instance, closing.signal, forgetCatalogue).catch(logFailure("Following events"))
    const noteUnloaded = noteLoaded(host.directory)
    return () => {
      noteUnloaded()
      closing.abort()
      return offer.dispose()
    }
  }
}
