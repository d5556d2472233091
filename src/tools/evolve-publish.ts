import { z } from "zod"
import { defineTool } from "./tool.ts"

export const evolvePublish = defineTool({
  name: "evolve_publish",
  description: "Only when the user asks for a release: test, build, bump, npm publish, commit, tag.",
  asksItself: true,
  input: z.object({
    bump: z.enum(["patch", "minor", "major"]),
    deploy: z.string().optional().describe("SSH host to print steps for"),
    dryRun: z.boolean().optional(),
  }),
  async run(args, call, app) {
    const { publish } = await import("../evolve/publish.ts")
    return publish(args, call, app)
  },
})
