import { actionFor } from "../rules.ts"
import { type McpServer, pointAtWorkspace } from "../workspace-mcp.ts"
import { type Instance, logFailure } from "./api.ts"

const CONNECT_WAIT_MS = 5000

type McpServers = { register(config: any): void; connectFor(agent: string): Promise<void> }

/**
 * The host holds every first request until each enabled server has connected. Ours start switched off, and connect
 * when an agent that may use them gets a message.
 */
export function mcpServers({ api, host, offer }: Instance): McpServers {
  const connections = new Map<string, Promise<unknown> | undefined>()

  async function connect(name: string): Promise<unknown> {
    const connecting = api("POST", `/mcp/${name}/connect`).catch(logFailure(host, `connect to ${name}`))
    return Promise.race([connecting, Bun.sleep(CONNECT_WAIT_MS)])
  }

  return {
    register(config) {
      for (const server of Object.values<McpServer>(config.mcp ?? {})) pointAtWorkspace(server, host.directory)
      for (const [name, server] of Object.entries(offer.mcp)) {
        if (config.mcp?.[name]) continue
        config.mcp = { ...config.mcp, [name]: { type: "remote", ...server, oauth: false, enabled: false } }
        connections.set(name, undefined)
      }
    },
    async connectFor(agent) {
      for (const name of connections.keys()) {
        const rules = (await host.agents()).find((known) => known.name === agent)?.rules ?? []
        if (actionFor(rules, `${name}_*`, "*") === "deny") continue
        connections.set(name, connections.get(name) ?? connect(name))
        await connections.get(name)
      }
    },
  }
}
