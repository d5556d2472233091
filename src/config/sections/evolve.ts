import { z } from "zod"
import { ceiling, safeguard, userOnly } from "../traits.ts"
import { agentName, milliseconds } from "./team.ts"

export const evolve = {
  evolve_exe: z
    .object({
      maxIterations: ceiling(z.number().int().min(1))
        .default(10)
        .describe("Turns the implementer gets for one proposal."),
      iterationTimeoutMs: milliseconds.default(300_000).describe("The longest that one turn may take."),
      totalTimeoutMs: milliseconds.default(900_000).describe("The longest that one proposal may take."),
      skipReview: safeguard(false).describe("Merge without a review."),
      skipTests: safeguard(false).describe("Merge and publish without running tests."),
      implementAgent: agentName.default("hephaestus").describe("The agent that writes the change."),
      reviewAgent: agentName.default("momus").describe("The agent that approves or blocks it."),
      testCommand: z.string().optional().describe("By default, the project's own test script."),
      buildCommand: z
        .string()
        .optional()
        .describe("By default, the project's own build script; empty skips the build."),
    })
    .prefault({})
    .describe("How proposals are implemented and checked."),
  evolve_apply: z
    .object({
      threshold: userOnly(z.number().min(0).max(100))
        .default(60)
        .describe("A plugin is offered only if its trust score is above this."),
    })
    .prefault({})
    .describe("How plugins are judged."),
}
