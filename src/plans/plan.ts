import { z } from "zod"
import { messageOf } from "../base/errors.ts"
import { asShellText } from "../base/shell-syntax.ts"
import type { VerifyRequest } from "../engine/review/verification.ts"
import { mergeBaseWith } from "../git/merge-base.ts"
import { fillTask, fillText, placeholdersIn, type Values } from "../run/placeholders.ts"
import type { Task } from "../run/task.ts"
import { commaList, flag } from "./as-meant.ts"
import { arrival, budgetUsd, taskInput, toTasks } from "./task-input.ts"

const input = z.strictObject(
  {
    description: z.string().optional(),
    default: z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]).optional(),
    list: z.boolean().optional().describe("Takes several values, separated by commas, for use in each"),
    mergeBase: z.boolean().optional().describe("Takes a branch or a commit, and gives its merge base with HEAD"),
  },
  { error: ({ code }) => (code === "invalid_type" ? "write { default: … } or { description: … }" : undefined) },
)

/** These keys would cost every request bytes in the tool's schema, so only a file has them. */
const plannedTask = z
  .strictObject({
    ...taskInput.shape,
    reason: z.string().optional().describe("Why this effort"),
    atLeast: z.number().int().min(1).optional().describe("An each succeeds when this many of its items do"),
    mustApprove: z
      .union([z.boolean(), z.string()])
      .optional()
      .describe("The task fails unless its answer ends in APPROVE: true, false or an input"),
  })
  .refine(({ atLeast, each }) => !atLeast || each, "atLeast goes with each")
  .refine(({ mustApprove, schema, remote }) => !(mustApprove && (schema || remote)), {
    error: "mustApprove goes with neither schema nor remote",
  })

/** A plan file: the arguments of spawn_agent, and what its inputs mean. */
export const planSchema = z
  .strictObject({
    $schema: z.string().optional(),
    version: z.literal(1, "this release reads version 1; upgrade opencode-ultra").optional(),
    description: z.string().optional(),
    inputs: z.record(z.string(), input.nullable()).optional(),
    agents: z.array(plannedTask).default([]),
    verify: z
      .strictObject({
        base: z.string().optional(),
        request: z.string().optional(),
        mustApprove: z.union([z.boolean(), z.string()]).optional(),
      })
      .optional()
      .describe(
        "In place of agents: does what `opencode-ultra verify` does. Only with mustApprove does a finding fail the run",
      ),
    review: z.boolean().optional().describe("false: the work arrives without a review"),
    check: z.string().optional().describe("Shell command that must pass when all tasks have ended"),
    ...arrival,
    budgetUsd: budgetUsd.optional(),
    background: z.boolean().optional(),
  })
  .refine(({ agents, verify }) => agents.length > 0 !== Boolean(verify), {
    path: ["agents"],
    error: "give at least one task, or verify in their place",
  })

export type Plan = z.output<typeof planSchema>

/** The declared inputs, and every `${name}` that is not in capitals: those are left for the shell. */
export function inputsOf(plan: Plan): string[] {
  const used = [...plan.agents, { check: plan.check }].flatMap((task: Partial<Plan["agents"][number]>) => {
    const { agent, prompt, description, check, model, category, each, protect, files, attempts, mustApprove } = task
    const texts = [
      agent,
      prompt,
      description,
      check,
      model,
      category,
      each,
      protect,
      files,
      attempts,
      mustApprove,
    ].flat()
    const names = texts.flatMap((text) => (typeof text === "string" ? placeholdersIn(text) : []))
    return names.filter((name) => name !== name.toUpperCase() && !(name === "item" && task.each))
  })
  return [...new Set([...Object.keys(plan.inputs ?? {}), ...used])]
}

export function checkOf(plan: Plan, given: Values): string | undefined {
  return plan.check?.trim() ? fillText(plan.check, valuesOf(plan, given), asShellText) : undefined
}

export function verifyWishOf({ verify, ...plan }: Plan, given: Values): VerifyRequest | undefined {
  const values = valuesOf(plan, given)
  const filled = (text = ""): string | undefined => fillText(text, values) || undefined
  return (
    verify && {
      base: filled(verify.base),
      request: filled(verify.request),
      isAdvisory: !isOn(verify.mustApprove, values),
    }
  )
}

export function tasksOf(plan: Plan, given: Values): Task[] {
  const values = valuesOf(plan, given)
  return toTasks(plan.agents).map((plain, index) => {
    const task = withPlanKeys(plain, plan.agents[index] as z.output<typeof plannedTask>, values)
    const { each } = task
    if (!each) return fillTask(task, values)
    // The rest is filled together with each item, so that neither can be taken for the other's placeholder.
    const agent = fillText(task.agent, values)
    if ("task" in each) return { ...task, agent, each: { ...each, inputs: values } }
    if ("glob" in each) {
      const list = values[/^\$\{([\w-]+)\}$/.exec(each.glob)?.[1] ?? ""]
      const source = Array.isArray(list) ? { items: list } : { glob: fillText(each.glob, values) }
      return { ...task, agent, each: { ...source, inputs: values } }
    }
    const items = each.items.map((item) => (typeof item === "string" ? fillText(item, values) : item))
    return { ...task, agent, each: { items, inputs: values } }
  })
}

/** The given inputs, with what git must work out for them. Throws on a base that it does not know. */
export async function resolveInputs(plan: Plan, given: Values, directory: string): Promise<Values> {
  const values = valuesOf(plan, given)
  for (const [name, declared] of Object.entries(plan.inputs ?? {})) {
    if (!declared?.mergeBase) continue
    values[name] = await mergeBaseWith(directory, String(values[name])).catch((error) => {
      throw new Error(`Cannot use the input "${name}". ${messageOf(error)}`)
    })
  }
  return values
}

function withPlanKeys(task: Task, { atLeast, mustApprove }: z.output<typeof plannedTask>, values: Values): Task {
  return { ...task, atLeast, checks: isOn(mustApprove, values) ? [{ kind: "approval" }, ...task.checks] : task.checks }
}

function isOn(given: boolean | string = false, values: Values): boolean {
  const value = flag(fillText(String(given), values))
  if (typeof value !== "boolean") throw new Error(`${given} must be true or false, not "${value}".`)
  return value
}

function valuesOf(plan: Plan, given: Values): Values {
  const names = inputsOf(plan)
  const unknown = Object.keys(given).find((name) => !names.includes(name))
  if (unknown) throw new Error(`The plan has no input "${unknown}". Its inputs: ${names.join(", ") || "none"}.`)

  const valueFor = (name: string): unknown => {
    const declared = plan.inputs?.[name]
    const value = Object.hasOwn(given, name) ? given[name] : declared?.default
    const isList = declared?.list || Array.isArray(declared?.default)
    return isList && typeof value === "string" ? commaList(value) : value
  }
  const missing = names.filter((name) => valueFor(name) === undefined)
  const explained = missing.map((name) => [name, plan.inputs?.[name]?.description].filter(Boolean).join(": "))
  if (missing.length > 0) throw new Error(`The plan needs these inputs:\n  ${explained.join("\n  ")}`)
  return Object.fromEntries(names.map((name) => [name, valueFor(name)]))
}
