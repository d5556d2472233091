import { z } from "zod"
import { defineTool } from "./tool.ts"

export const evolveScan = defineTool({
  name: "evolve_scan",
  description:
    "Validate .opencode/evolve-proposals.jsonl and list it by number, best first, marking what landed or failed.",
  input: z.object({ minScore: z.number().optional().describe("Accept from this score; default 5") }),
  async run({ minScore }, _call, app) {
    const { scanReport } = await import("../evolve/scan.ts")
    return scanReport(app.project, minScore)
  },
})
