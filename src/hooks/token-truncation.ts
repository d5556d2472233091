import { boundText, overflowFolder } from "../base/overflow.ts"
import { isInside } from "../base/paths.ts"
import type { Hook } from "./hook.ts"

/** These share the limit among their parts. A cut in the middle would drop whole tasks or files. */
const SELF_LIMITING = ["spawn_agent", "ralph_loop", "agent_runs", "evolve_exe", "batch_read"]
/** Instructions with their middle missing are worse than long ones. */
const UNCUT = [...SELF_LIMITING, "skill"]

export const tokenTruncation: Hook = {
  name: "token-truncation",

  async afterTool({ tool, reads, output }, app) {
    const { maxChars } = app.config().token_truncation
    if (output.length <= maxChars || UNCUT.includes(tool)) return undefined
    // Cutting a page of a saved output would only send the model on to another saved output.
    if (reads.some((path) => isInside(overflowFolder(), path))) return undefined
    return { output: await boundText(output, maxChars) }
  },
}
