import type { Plugin } from "@opencode-ai/plugin"
import { isInWorkspace } from "../../base/project.ts"
import { noteLoaded } from "../instances.ts"
import type { StartPlugin } from "../offer.ts"
import { createApi, logFailure } from "./api.ts"
import { forgetGrants } from "./asks.ts"
import { slashCommands } from "./commands.ts"
import { hasReported, onCompacting } from "./compaction.ts"
import { onEvent } from "./events.ts"
import { createHost } from "./host.ts"
import { onTextEnd } from "./idle.ts"
import { mcpServers } from "./mcp.ts"
import { onMessage } from "./messages.ts"
import { registerAgents, registerShell, registerVirtualModels } from "./registration.ts"
import { requestHooks } from "./requests.ts"
import { toolHooks } from "./tools.ts"
import { wrapFetch } from "./transport.ts"

/** The plugin as OpenCode 1 loads it. Awaiting the host here or in `config` would deadlock its start-up. */
export function createServer(start: StartPlugin): Plugin {
  return async ({ client, directory }) => {
    const api = createApi(client)
    const host = createHost(api, directory)
    const offer = start(host)
    const instance = { api, host, offer }
    const commands = slashCommands(instance)
    const mcp = mcpServers(instance)
    wrapFetch()
    const noteUnloaded = noteLoaded(directory)

    return {
      ...toolHooks(instance),
      ...requestHooks(instance),
      async config(config) {
        registerAgents(config, offer)
        commands.register(config)
        mcp.register(config)
        // Its undo and following the branch would cost many git processes a step, and other tasks use the folder later.
        const watcher = { ignore: [...(config.watcher?.ignore ?? []), ".git"] }
        if (isInWorkspace(directory)) Object.assign(config, { snapshot: false, watcher })
        await registerShell(config, directory)
        await registerVirtualModels(config, offer)
      },
      async "chat.message"(sender, draft) {
        await onMessage(instance, sender, draft)
        await mcp.connectFor(draft.message.agent).catch(logFailure(host, "connect the MCP servers"))
      },
      async event({ event }) {
        await onEvent(instance, event).catch(logFailure(host, `handle ${event.type}`))
      },
      "command.execute.before": commands.execute,
      "experimental.session.compacting": ({ sessionID }, { context }) => onCompacting(instance, sessionID, context),
      async "experimental.compaction.autocontinue"({ sessionID, message }, next) {
        if (await hasReported(api, sessionID, message.id).catch(logFailure(host, "read a child's output")))
          next.enabled = false
      },
      "experimental.text.complete": ({ sessionID }, { text }) =>
        onTextEnd(instance, sessionID, text).catch(logFailure(host, "continue the turn")),
      dispose() {
        noteUnloaded()
        forgetGrants(directory)
        return offer.dispose()
      },
    }
  }
}
