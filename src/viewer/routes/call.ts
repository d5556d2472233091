import { z } from "zod"
import { codeOf, messageOf } from "../../base/errors.ts"
import type { Project } from "../../base/project.ts"
import { firstIssue } from "../../trace/files.ts"
import { Refusal } from "../refusal.ts"

export type Call = { request: Request; query: URLSearchParams; project: Project; names: Record<string, string> }

/** By method and path, where `:name` stands for any step. A handler gives a Response, or a value to send as JSON. */
export type Routes = Record<string, (call: Call) => unknown>

/** Blames the caller for any failure that is not the system's. */
export async function refusing<T>(work: () => T | Promise<T>): Promise<T> {
  try {
    return await work()
  } catch (error) {
    if (error instanceof z.ZodError) throw new Refusal(400, complaintOf(error))
    throw codeOf(error) ? error : new Refusal(400, messageOf(error))
  }
}

/** Our own messages are whole sentences, for the page to show. The validator's need the field's name. */
function complaintOf(error: z.ZodError): string {
  const { message = "" } = error.issues[0] ?? {}
  return message.endsWith(".") ? message : firstIssue(error)
}

export function wholeNumber(query: URLSearchParams, name: string): number | undefined {
  const value = query.get(name)
  if (value !== null && !/^\d{1,15}$/.test(value)) throw new Refusal(400, `${name} must be a whole number.`)
  return value === null ? undefined : Number(value)
}
