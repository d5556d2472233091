import { isInWorkspace } from "../../base/project.ts"
import type { Offer } from "../offer.ts"
import { actionFor } from "../rules.ts"
import { type McpServer, pointAtWorkspace } from "../workspace-mcp.ts"
import type { Context, Instance } from "./context.ts"
import { logFailure } from "./log.ts"
import { portRule } from "./names.ts"

const CONNECT_WAIT_MS = 5000
const POLL_MS = 50

/**
 * Our servers are added late, when an agent that may use them gets a message. Added at start-up they would take the
 * place of the user's own of the same name, and every directory would connect whether it needs them or not.
 */
export function mcpConnector(ctx: Context, offer: Offer): (agent: string) => Promise<void> {
  const connections = new Map<string, Promise<unknown>>()
  return async (agentID) => {
    for (const [name, server] of Object.entries(offer.mcp)) {
      const agent = (await ctx.agent.list()).data.find(({ id }: any) => id === agentID)
      if (!agent || actionFor(agent.permissions.map(portRule), `${name}_*`, "*") === "deny") continue
      if (!connections.has(name)) {
        const connecting = connect(ctx, name, server).catch(logFailure(`Connecting to ${name}`))
        connections.set(name, Promise.race([connecting, Bun.sleep(CONNECT_WAIT_MS)]))
      }
      await connections.get(name)
    }
  }
}

export async function moveServersToWorkspace({ ctx }: Instance): Promise<void> {
  const { directory } = ctx.location
  if (!isInWorkspace(directory)) return
  await ctx.mcp.transform((servers: any) => {
    for (const [name] of servers.list())
      servers.update(name, (server: McpServer) => pointAtWorkspace(server, directory))
  })
}

async function connect(ctx: Context, name: string, { url, headers }: Offer["mcp"][string]): Promise<void> {
  const deadline = Date.now() + CONNECT_WAIT_MS
  const config = { type: "remote", url, oauth: false, codemode: false, ...(headers && { headers }) }
  await ctx.mcp.transform((servers: any) => servers.get(name) ?? servers.set(name, config))
  const server = (await ctx.mcp.list()).data.find((known: any) => known.name === name)
  if (server?.status.status !== "connected") return
  // Its tools are listed a moment after it connects, and no event says when.
  const isListed = async (): Promise<boolean> =>
    (await ctx.tool.list()).some(({ options }: any) => options?.namespace === name)
  while (Date.now() < deadline && !(await isListed())) await Bun.sleep(POLL_MS)
}
