import type { StartPlugin } from "../../../src/host/offer.ts"
import { createServer } from "../../../src/host/v1/index.ts"
import { createSetup } from "../../../src/host/v2/index.ts"
import { startPlugin } from "../../../src/plugin.ts"

/** The whole plugin, with its MCP servers moved to the test's own. */
const start: StartPlugin = (host) => {
  const offer = startPlugin(host)
  for (const server of Object.values(offer.mcp)) server.url = String(process.env.LOCAL_MCP_URL)
  return offer
}

export default {
  id: "local-context7",
  server: createServer(start),
  setup: (ctx: any) => ctx.session && createSetup(start)(ctx),
}
