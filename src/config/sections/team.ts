import { z } from "zod"

const limit = z.number().int().min(0).describe("0 means no limit")
const action = z.enum(["allow", "ask", "deny"])

export const modelId = z.string().regex(/^[^/\s]+\/\S.*$/, 'expected "provider/model"')
export const modelEntry = z.union([modelId, z.object({ model: modelId, variant: z.string().optional() })])

const agent = z.object({
  model: modelId.optional(),
  variant: z.string().optional(),
  fallback_models: z.array(modelEntry).optional(),
  temperature: z.number().min(0).max(2).optional(),
  description: z.string().optional(),
  prompt: z.string().optional(),
  prompt_append: z.string().optional(),
  permission: z.record(z.string(), z.union([action, z.record(z.string(), action)])).optional(),
  mode: z.enum(["primary", "subagent", "all"]).optional(),
})

const category = z.object({
  model: modelId.optional(),
  variant: z.string().optional(),
  models: z.array(modelEntry).optional(),
})

const format = z.enum(["markdown", "xml", "json"])

export const team = {
  agents: z.record(z.string(), agent).default({}),
  categories: z.record(z.string(), category).default({}),
  demote_builtin: z.boolean().default(false),
  disabled_agents: z.array(z.string()).default([]),
  disabled_hooks: z.array(z.string()).default([]),
  disabled_tools: z.array(z.string()).default([]),
  disabled_mcps: z.array(z.string()).default([]),
  mcp_api_keys: z.object({ context7: z.string().optional() }).prefault({}),
  fragments: z.record(z.string(), z.array(z.string())).default({}),
  prompt_renderer: z
    .object({ default: format.default("markdown"), model_overrides: z.record(z.string(), format).default({}) })
    .prefault({}),
  background_task: z
    .object({
      defaultConcurrency: limit.default(8),
      providerConcurrency: z.record(z.string(), limit).default({}),
      modelConcurrency: z.record(z.string(), limit).default({}),
    })
    .prefault({}),
  safety: z
    .object({
      maxTotalSpawned: limit.default(15),
      maxDepth: z.number().int().min(1).default(2),
      agentTimeoutMs: z.number().int().positive().max(2_000_000_000).default(180_000),
      maxTaskMs: z.number().int().positive().max(2_000_000_000).default(3_600_000),
      checkTimeoutMs: z.number().int().positive().max(2_000_000_000).default(600_000),
      budgetUsd: z.number().positive().default(25),
      budgetTokens: z.number().int().positive().default(20_000_000),
    })
    .prefault({}),
  worktree: z.object({ setup: z.string().optional() }).prefault({}),
}
