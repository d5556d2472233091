import { z } from "zod"
import { cancelRun, liveRuns } from "../engine/live.ts"
import { collect } from "../engine/report/background.ts"
import { isLoopWanted } from "./ralph-loop.ts"
import { defineTool } from "./tool.ts"

export const cancelRalph = defineTool({
  name: "cancel_ralph",
  description: "Cancel this session's loops, or the one with this run id.",
  input: z.object({ id: z.string().optional() }),
  wanted: isLoopWanted,
  async run({ id }, call) {
    const loops = liveRuns(call.sessionID).filter(({ run }) => run.kind === "loop")
    const chosen = loops.filter(({ run }) => !id || run.id === id)
    if (loops.length === 0) return "This session has no running loop."
    if (chosen.length === 0)
      throw new Error(`This session has no loop ${id}. It has: ${loops.map(({ run }) => run.id).join(", ")}.`)
    for (const live of chosen) cancelRun(live, "cancelled with cancel_ralph")
    return (await Promise.all(chosen.map(collect))).join("\n\n")
  },
})
