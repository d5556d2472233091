import { rememberTodos } from "../prompt/todos.ts"
import type { Hook } from "./hook.ts"

/** Feeds both todo-enforcer and session-compaction, either of which may be switched off. */
export const todoTracker: Hook = {
  name: "todo-tracker",
  afterTool({ sessionID, tool, input }) {
    if (tool === "todowrite") rememberTodos(sessionID, input.todos)
    return undefined
  },
  aborted: forgetTodos,
  undone: forgetTodos,
}

/** A reminder would have the agent go on with what the user stopped or took back. */
function forgetTodos({ sessionID }: { sessionID: string }): undefined {
  rememberTodos(sessionID, [])
}
