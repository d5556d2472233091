import { asShellText } from "../base/shell-syntax.ts"
import type { Task } from "./task.ts"

const PLACEHOLDER = /(\$?)\$\{([A-Za-z_][\w-]*)((?:\.[\w-]+)*)\}/g

export type Values = Record<string, unknown>

export function placeholdersIn(text: string): string[] {
  return [...text.matchAll(PLACEHOLDER)].flatMap(([, escaped, name]) => (escaped || !name ? [] : [name]))
}

/** Fills `${name}` and `${name.field}` in one pass, so that a value is never read as a placeholder. `$${` is `${`. */
export function fillText(
  text: string,
  values: Values,
  spell = (value: string, _before: string): string => value,
): string {
  return text.replace(PLACEHOLDER, (whole, escaped: string, name: string, fields: string, at: number) => {
    if (escaped) return whole.slice(1)
    if (!Object.hasOwn(values, name)) return whole
    const value = fieldOf(values[name], fields.slice(1))
    if (value === undefined) throw new Error(`${whole} has no value in ${JSON.stringify(values[name]).slice(0, 200)}`)
    return spell(typeof value === "string" ? value : JSON.stringify(value), text.slice(0, at).replace(PLACEHOLDER, "x"))
  })
}

export function fillTask(task: Task, values: Values): Task {
  const filled = (text: string | undefined): string | undefined => (text && fillText(text, values)) || undefined
  return {
    ...task,
    agent: fillText(task.agent, values),
    prompt: fillText(task.prompt, values),
    description: filled(task.description),
    category: filled(task.category),
    model: filled(task.model),
    protect: task.protect?.map((glob) => fillText(glob, values)),
    files: task.files?.map((glob) => fillText(glob, values)),
    attempts: task.attempts?.map(({ model }) => ({ model: filled(model) })),
    checks: task.checks.map((check) =>
      check.kind === "command" ? { ...check, command: fillText(check.command, values, asShellText) } : check,
    ),
  }
}

/** Follows a path such as `a.b`. The empty path is the value itself. */
export function fieldOf(value: unknown, path: string): unknown {
  const step = (from: unknown, key: string): unknown =>
    typeof from === "object" && from !== null && Object.hasOwn(from, key) ? (from as Values)[key] : undefined
  return path ? path.split(".").reduce(step, value) : value
}
