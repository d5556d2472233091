import { z } from "zod"
import { isTable } from "../jsonc.ts"
import { alsoWritten, ceiling, safeguard } from "../traits.ts"
import { agentName, joinEntry, modelEntry, modelId, splitEntry } from "./team.ts"

const tier = z.enum(["quick", "standard", "advanced"])
const models = z.array(modelEntry).default([])

const capabilities = z.object({
  context: z.number().int().positive().optional().describe("Context window, in tokens"),
  inputs: z.array(z.string()).optional().describe('Kinds of input, such as "text", "image" and "pdf"'),
  tools: z.boolean().optional().describe("Whether it can call tools"),
  reasoning: z.boolean().optional().describe("Whether it takes a reasoning option"),
})

const capabilityList = z.object({ models: z.array(splitEntry.omit({ variant: true }).extend(capabilities.shape)) })

/** Gives `{ "provider/model": … }` for `{ models: [{ providerID, id, … }] }`. */
function keyByModel(written: unknown): unknown {
  if (!isTable(written) || !Array.isArray(written.models)) return written
  const { models, ...keyed } = written
  const listed = models.map(joinEntry).map((entry, index) => {
    const { model = `models.${index}`, ...abilities } = isTable(entry) ? entry : {}
    return [model, abilities]
  })
  return { ...Object.fromEntries(listed), ...keyed }
}

const role = z.object({
  reasoning: z
    .enum(["none", "minimal", "low", "medium", "high", "xhigh", "max"])
    .optional()
    .describe("The agent's effort when the task names none"),
})

export const routing = {
  routing: z
    .object({
      mode: z
        .enum(["off", "observe", "active"])
        .default("observe")
        .describe("off: no tiers. observe: tiers for delegated tasks. active: for your own session too"),
      tiers: z
        .object({
          quick: models.describe("Models for searches and small jobs"),
          standard: models.describe("Models for ordinary work"),
          advanced: models.describe("Models for planning, review and hard problems"),
        })
        .prefault({})
        .describe("Models in order of preference. An empty tier means the parent session's model"),
      pin: alsoWritten(z.union([tier, modelEntry]), z.null(), joinEntry)
        .optional()
        .describe("A tier or model for all routed work"),
      agentTiers: z.record(agentName, tier).default({}).describe("Each agent's tier, instead of its shipped one"),
      capabilities: alsoWritten(z.record(modelId, capabilities), capabilityList, keyByModel)
        .default({})
        .describe("Corrections to the host's catalogue, by provider/model"),
      roles: z.record(agentName, role).default({}).describe("Reasoning effort, by agent"),
      escalateFromPinned: safeguard(false).describe("Lets a task escalate out of a pinned tier"),
      maxWaitMs: ceiling(z.number().int().min(0).max(120_000))
        .default(120_000)
        .describe("The longest wait in place for a limit to reset; work is parked for a longer one"),
      notes: z
        .enum(["changes", "all", "quiet"])
        .default("changes")
        .describe("Which routing decisions are announced. Waiting and parking always are"),
    })
    .prefault({})
    .describe("Model tiers, failover and reasoning effort"),
  persona: z
    .object({ auto: z.boolean().default(false).describe("Chooses a persona from a session's first message") })
    .prefault({})
    .describe("First-message personas"),
}
