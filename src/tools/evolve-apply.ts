import { z } from "zod"
import { defineTool } from "./tool.ts"

export const evolveApply = defineTool({
  name: "evolve_apply",
  description: "Score npm plugins for trust. With dryRun false, ask the user to add the trusted ones to OpenCode.",
  asksItself: true,
  input: z.object({
    plugins: z.array(z.string()).min(1).max(20).describe("name or name@version"),
    dryRun: z.boolean().default(true),
  }),
  async run(args, call, app) {
    const { applyPlugins } = await import("../evolve/apply.ts")
    return applyPlugins(args, call, app)
  },
})
