import { z } from "zod"
import { defineTool } from "./tool.ts"

export const evolveExe = defineTool({
  name: "evolve_exe",
  description: "Implement, test, review and merge the proposals that the user chose from evolve_scan.",
  input: z.object({
    proposals: z.string().describe('"1,3" or "all"'),
    dryRun: z.boolean().optional(),
    publish: z.boolean().optional().describe("Then release a patch"),
  }),
  async run(args, call, app) {
    const [{ execute }, { runTasks }] = await Promise.all([import("../evolve/execute.ts"), import("./run-tasks.ts")])
    return execute(args, (plan) => runTasks(plan, call, app), call, app)
  },
})
