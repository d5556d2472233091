import { z } from "zod"
import { defineTool } from "./tool.ts"

export const evolveScore = defineTool({
  name: "evolve_score",
  description: "Rank improvement proposals by priority × effort: those given, else the saved ones.",
  input: z.object({
    proposals: z
      .array(
        z.object({
          title: z.string(),
          priority: z.string().describe("P0|P1|P2"),
          effort: z.string().describe("Low|Medium|High"),
        }),
      )
      .max(500)
      .optional(),
  }),
  async run({ proposals }, _call, app) {
    const { scoreReport } = await import("../evolve/scan.ts")
    return scoreReport(app.project, proposals)
  },
})
