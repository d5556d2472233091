import { z } from "zod"
import { LAND_MODES } from "../../run/events.ts"
import { isTable } from "../jsonc.ts"
import { onlyAdd, onlyTighten } from "../tighten.ts"
import {
  alsoWritten,
  ceiling,
  filePath,
  limited,
  type NameKind,
  nameOf,
  noLooser,
  safeguard,
  secret,
  userOnly,
} from "../traits.ts"

const limit = ceiling(z.number().int().min(0), 0)
// A timer set further ahead than about 2^31 ms fires at once.
export const milliseconds = ceiling(z.number().int().positive().max(2_000_000_000))
const action = z.enum(["allow", "ask", "deny"])
const format = z.enum(["markdown", "xml", "json"])
const variant = z.string().optional().describe("The model's variant, such as `high`.")

export const agentName = nameOf("agent")
export const modelId = nameOf("model", z.string().regex(/^[^/\s]+\/\S.*$/, 'expected "provider/model"'))
/** A model as OpenCode's own API names one. */
export const splitEntry = z.object({ providerID: z.string(), id: z.string(), variant })
export const modelEntry = alsoWritten(z.union([modelId, z.object({ model: modelId, variant })]), splitEntry, joinEntry)

/** Gives `{ model }` for `{ providerID, id }`. OpenCode 1 calls the second `modelID`. */
export function joinEntry(written: unknown): unknown {
  if (!isTable(written) || !("providerID" in written)) return written
  const { providerID, modelID = "", id = modelID, ...rest } = written
  return { model: [providerID, id].map((part) => (typeof part === "string" ? part : "")).join("/"), ...rest }
}

const permissions = z.record(z.string(), z.union([action, z.record(z.string(), action)]))

const agent = z.object({
  model: modelId.optional().describe("The agent's model. Unset, its tier's or the parent session's."),
  variant,
  fallback_models: z.array(modelEntry).optional().describe("Models to move to, in order, when the agent's fails."),
  temperature: z.number().min(0).max(2).optional().describe("Sampling temperature, from 0 to 2."),
  maxTokens: ceiling(z.number().int().positive())
    .optional()
    .describe("Lowers OpenCode's limit on the tokens in one answer."),
  description: z.string().optional().describe("What the agent is for. The orchestrator chooses by it."),
  prompt: z.string().optional().describe("Replaces the agent's prompt. Under a new name, it defines an agent."),
  prompt_append: z.string().optional().describe("Text added to the end of the agent's prompt."),
  permission: limited(permissions, "may only tighten it", onlyTighten)
    .optional()
    .describe(
      "OpenCode permission rules: `allow`, `ask` or `deny` for a tool, or for each of its patterns. A path may start with `~/`.",
    ),
  mode: z.enum(["primary", "subagent", "all"]).optional().describe("Whether you pick it, agents spawn it, or both."),
})

const category = z.object({
  description: z.string().optional().describe("What the category is for. The orchestrator chooses by it."),
  model: modelId.optional().describe("The model for tasks of this category. It beats the agent's model."),
  variant,
  models: z.array(modelEntry).optional().describe("Models for this category, in order of preference."),
})

/** Both other modes make commits, and for a user who chose `branch`, `changes` would touch their files. */
const landMode = noLooser(
  z.enum(LAND_MODES),
  "may change it only if yours is `commits`",
  (mode, standing = "changes") => mode !== standing && standing !== "commits",
)

const command = z.string().regex(/\S/, "expected a command")

/** A repository's commands go through the shell permission. In place of the user's, `true` would switch those off. */
const gate = limited(
  z.union([command, z.array(command).min(1), z.literal(false)]),
  "may only add to a gate that yours sets",
  (wanted, earlier, { refuse }) => {
    if (!earlier) return wanted
    if (wanted !== false) return [...new Set([earlier, wanted].flat())]
    refuse("a repository's config may not switch off your gate")
    return earlier
  },
)

function disabled(kind: NameKind, description: string): z.ZodDefault<z.ZodArray<z.ZodString>> {
  return limited(z.array(nameOf(kind)), "may only add to it", onlyAdd)
    .default([])
    .describe(description)
}

export const team = {
  agents: z.record(agentName, agent).default({}).describe("Changes to agents, and agents of your own, by name."),
  categories: z.record(z.string(), category).default({}).describe("Kinds of task, which a task names as `category`."),
  demote_builtin: z.boolean().default(false).describe("Hides OpenCode's Build and Plan agents."),
  disabled_agents: disabled("agent", "Agents to leave out."),
  disabled_hooks: disabled("hook", "Hooks to switch off."),
  disabled_tools: disabled("tool", "Tools of this plugin to leave out."),
  disabled_mcps: disabled("mcp", "MCP servers to leave out. There is one: `context7`."),
  mcp_api_keys: z
    .object({ context7: secret(z.string()).optional().describe("The Context7 API key, or `{env:NAME}`.") })
    .prefault({}),
  fragments: z
    .record(agentName, z.array(filePath))
    .default({})
    .describe("Files to add to an agent's system text, by agent."),
  prompt_renderer: z
    .object({
      default: format.default("markdown").describe("How rules, context files and fragments are laid out."),
      model_overrides: z.record(z.string(), format).default({}).describe("The layout for particular models."),
    })
    .prefault({}),
  background_task: z
    .object({
      defaultConcurrency: limit.default(8).describe("Children working at once. 0 means no limit."),
      providerConcurrency: z.record(z.string(), limit).default({}).describe("The same limit, by provider."),
      modelConcurrency: z.record(modelId, limit).default({}).describe("The same limit, by `provider/model`."),
    })
    .prefault({}),
  safety: z
    .object({
      maxTotalSpawned: limit.default(15).describe("Children alive at once; more are queued. 0 means no limit."),
      maxDepth: ceiling(z.number().int().min(1)).default(2).describe("Levels of delegation below your session."),
      agentTimeoutMs: milliseconds.default(180_000).describe("The longest silence of a child before it is stopped."),
      maxTaskMs: milliseconds.default(3_600_000).describe("The longest that one task may take."),
      checkTimeoutMs: milliseconds.default(600_000).describe("The longest that one check command may take."),
      budgetUsd: ceiling(z.number().positive())
        .default(25)
        .describe("US dollars for all the runs that one message starts."),
      budgetTokens: ceiling(z.number().int().positive())
        .default(20_000_000)
        .describe("The same in tokens, for unpriced models."),
    })
    .prefault({}),
  verify: z
    .object({
      evidence: safeguard(true).describe(
        "Runs the gate that the project declares, and each check without the change. Without that no task is `verified`.",
      ),
      review: safeguard(true).describe("Momus reviews each run before its work arrives."),
      gate: gate
        .optional()
        .describe("The commands that all work must pass, or `false` for none. Unset, those that the project declares."),
      junit: z
        .string()
        .min(1)
        .optional()
        .describe("The path or glob of the JUnit XML that the gate writes, from the session's folder."),
    })
    .prefault({}),
  landing: z
    .object({
      default: landMode
        .optional()
        .describe("How isolated work arrives when a call or a plan does not say. Unset, as `changes`."),
      hooks: safeguard(true).describe("Commits run the repository's hooks, and are signed if git's config says so."),
    })
    .prefault({}),
  sandbox: userOnly(z.boolean())
    .optional()
    .describe("Keeps commands in a workspace from writing to your files. Unset, on for Linux and off for macOS."),
  worktree: z
    .object({
      setup: z
        .string()
        .optional()
        .describe("A shell command to run in a workspace before each task and each check on another tree."),
      maxCopyMb: ceiling(z.number().min(0))
        .default(2048)
        .describe("The largest installed or built folder that is copied."),
      keepIdle: ceiling(z.number().int().min(0))
        .default(5)
        .describe("Idle workspaces that a checkout keeps, for 7 days, after its runs."),
    })
    .prefault({}),
}
