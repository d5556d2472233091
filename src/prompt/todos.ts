import { z } from "zod"
import { headOf } from "../base/clip.ts"
import { records } from "../journal/records.ts"

const MAX_LISTED = 30
const MAX_CONTENT = 300

const todoList = z.array(z.object({ content: z.string(), status: z.string() }))

type Todo = z.output<typeof todoList>[number]

/** The open todos of each session. OpenCode 2 has no API to read them back, so they are kept here on both hosts. */
const stored = records<Todo[]>("todos/1")

/** Takes the `todos` argument of a `todowrite` call, which always holds the whole list. */
export function rememberTodos(sessionID: string, todos: unknown): void {
  const open = todoList.parse(todos).filter(({ status }) => status === "pending" || status === "in_progress")
  if (open.length > 0) stored.put(sessionID, open)
  else stored.delete(sessionID)
}

/** A Markdown list, which is empty when nothing is open. */
export function openTodos(sessionID: string): string {
  const open = stored.get(sessionID) ?? []
  const lines = open.slice(0, MAX_LISTED).map(({ status, content }) => `- [${status}] ${headOf(content, MAX_CONTENT)}`)
  if (open.length > MAX_LISTED) lines.push(`- and ${open.length - MAX_LISTED} more`)
  return lines.join("\n")
}
