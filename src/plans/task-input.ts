import { z } from "zod"
import { headOf } from "../base/clip.ts"
import { oneLine } from "../base/format.ts"
import { LEVELS } from "../routing/effort.ts"
import { MAX_ATTEMPTS } from "../run/attempts.ts"
import { LAND_MODES } from "../run/events.ts"
import { type Check, DEFAULT_REVIEWER, type FanOut, type Task } from "../run/task.ts"

const MAX_PROMPT = 200_000

export const promptText = z
  .string()
  .trim()
  .min(1)
  .refine((text) => text.length <= MAX_PROMPT, `at most ${MAX_PROMPT} characters; name a file instead`)
export const iterations = z.number().int().min(1).max(100)
export const budgetUsd = z.number().positive()

/** How a run's isolated work arrives. */
export const arrival = {
  land: z.enum(LAND_MODES).optional().describe("Default: uncommitted changes"),
  branch: z.string().optional(),
}

const globs = z.array(z.string())

/** What any task, loop or plan may ask of its work. */
export const safeguards = {
  protect: globs.optional().describe("Globs it may not change"),
  files: globs.optional().describe("Globs it owns; overlapping tasks take turns"),
  review: z.union([z.boolean(), z.string()]).optional().describe("momus, or this agent, must approve"),
  attempts: z
    .union([z.number().int().min(0).max(MAX_ATTEMPTS), z.array(z.string()).max(MAX_ATTEMPTS)])
    .optional()
    .describe("Independent tries, a count or models; one lands"),
  pick: z.enum(["first", "best"]).optional().describe("best: a reviewer chooses"),
}

export const taskInput = z.object({
  agent: z.string(),
  prompt: promptText.describe("The whole brief: the child sees nothing else"),
  id: z.string().optional(),
  description: z.string().optional().describe("3-6 words"),
  needs: z.array(z.string()).optional().describe("Ids that must succeed first; it gets their reports"),
  check: z.string().optional().describe("Shell command that must pass; on failure the child tries again"),
  maxIterations: iterations.optional().describe("Tries, default 3"),
  isolate: z.boolean().optional().describe("false: edit the checkout itself, for installs, servers and submodules"),
  ...safeguards,
  schema: z.looseObject({}).optional().describe("JSON Schema for a JSON result"),
  session: z.string().optional().describe("Continue this earlier child"),
  each: z
    .union([z.array(z.unknown()), z.string()])
    .optional()
    // biome-ignore lint/suspicious/noTemplateCurlyInString: this is the placeholder that the model writes
    .describe("One task per ${item} of a list, a glob, or a task's JSON result (id or id.field)"),
  remote: z.boolean().optional().describe("Run on the user's fleet"),
  category: z.string().optional().describe("quick, standard, advanced or a configured category"),
  model: z.string().optional().describe("provider/model"),
  effort: z.enum(LEVELS).optional(),
})

/** Refuses a misnamed key, such as `verify` for `check`, with no word of it in the schema that a model is sent. */
export const spawnedTask = taskInput.loose().check(({ value, issues }) => {
  // A planner's tasks carry the reason for their effort.
  const keys = Object.keys(value).filter((key) => key !== "reason" && !Object.hasOwn(taskInput.shape, key))
  if (keys.length > 0) issues.push({ code: "unrecognized_keys", keys, input: value })
})

export type TaskInput = z.output<typeof taskInput>

export function commandChecks(command: string | undefined): Check[] {
  return command?.trim() ? [{ kind: "command", command }] : []
}

/** `task` with those that `input` asks for. */
export function safeguarded(task: Task, input: Pick<TaskInput, keyof typeof safeguards>): Task {
  const { review, attempts = 1, pick } = input
  const given = (list: string[] = []): string[] | undefined => {
    const kept = list.map((entry) => entry.trim()).filter(Boolean)
    return kept.length > 0 ? kept : undefined
  }
  const entrants = Array.isArray(attempts)
    ? (given(attempts) ?? []).map((model) => ({ model }))
    : Array(attempts).fill({})
  const contest = entrants.length > 1 && { attempts: entrants, isolate: {}, pick: pick === "best" ? pick : undefined }
  const reviews: Check[] = review ? [{ kind: "review", agent: review === true ? DEFAULT_REVIEWER : review }] : []
  return {
    ...task,
    checks: [...task.checks, ...reviews],
    protect: given(input.protect),
    files: given(input.files),
    ...(contest || { model: entrants[0]?.model ?? task.model }),
  }
}

/** Some models fill every optional field with an empty value, which here means the same as leaving it out. */
export function toTasks(inputs: TaskInput[]): Task[] {
  const given = new Set(inputs.map((input) => input.id))
  const idFor = ({ agent }: TaskInput, number: number): string =>
    given.has(`${agent}-${number}`) ? `${agent}-${number}-${inputs.length}` : `${agent}-${number}`
  return inputs
    .map((input, index) => ({
      id: input.id || idFor(input, index + 1),
      agent: input.agent,
      prompt: input.prompt,
      description: input.description || undefined,
      category: input.category || undefined,
      model: input.model || undefined,
      effort: input.effort,
      session: input.session || undefined,
      needs: [...new Set(input.needs)],
      checks: [
        ...(Object.keys(input.schema ?? {}).length > 0
          ? [{ kind: "schema", schema: input.schema ?? {} } as const]
          : []),
        ...commandChecks(input.check),
      ],
      maxIterations: input.maxIterations ?? 3,
      isolate: input.isolate || input.remote ? {} : undefined,
      inPlace: input.isolate === false || undefined,
      remote: input.remote || undefined,
      each: fanOutOf(input.each, given),
    }))
    .map((task, index) => needingItsSource(safeguarded(task, inputs[index] as TaskInput)))
}

function fanOutOf(each: TaskInput["each"], ids: Set<string | undefined>): FanOut | undefined {
  if (!each?.length) return undefined
  if (Array.isArray(each)) return { items: each }
  const [task = "", ...field] = ids.has(each) ? [each] : each.split(".")
  return ids.has(task) ? { task, field: field.join(".") } : { glob: each }
}

function needingItsSource(task: Task): Task {
  return task.each && "task" in task.each ? { ...task, needs: [...new Set([...task.needs, task.each.task])] } : task
}

export function titleOf(text: string): string {
  return headOf(oneLine(text), 80)
}
