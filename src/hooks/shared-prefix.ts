import { relative } from "node:path"
import { leaseHolding } from "../workspace/leases.ts"
import type { Hook } from "./hook.ts"

/**
 * Makes a workspace's paths in the system text relative, so that siblings send the same bytes and share the provider's
 * prompt cache. Their briefs name the folder.
 */
export const sharedPrefix: Hook = {
  name: "shared-prefix",
  async system({ sessionID, text }, app) {
    const { directory } = await app.host.session(sessionID)
    const workspace = leaseHolding(directory)?.directory
    if (!workspace) return undefined
    return {
      text: text.replaceAll(`${directory}\n`, ".\n").replaceAll(workspace, relative(directory, workspace) || "."),
    }
  },
}
