import reminder from "../../rules/open-todos.md" with { type: "text" }
import { sessionState } from "../base/session-state.ts"
import { fill } from "../base/template.ts"
import { liveRuns } from "../engine/live.ts"
import { mapMarkdown } from "../prompt/code-spans.ts"
import { openTodos } from "../prompt/todos.ts"
import { isParked } from "../routing/parking.ts"
import type { Hook } from "./hook.ts"

/** Japanese and Chinese questions often end in a particle and a full stop. */
const QUESTION = /\?[*_)"'”]{0,4}(?:\s|$)|[？؟]|(?:[ますうん]か|[吗嗎])(?:。|$)/

/** Since the user last wrote. */
const progress = sessionState(() => ({ reminders: 0, stopped: false }))

export const todoEnforcer: Hook = {
  name: "todo-enforcer",
  message({ sessionID, fromUser }) {
    if (fromUser) Object.assign(progress(sessionID), { reminders: 0, stopped: false })
    return undefined
  },
  aborted({ sessionID }) {
    progress(sessionID).stopped = true
    return undefined
  },
  idle({ sessionID, agent, answer, continuation }, app) {
    const state = progress(sessionID)
    const limit = app.config().todo_enforcer.maxEnforcements
    if (state.stopped || state.reminders >= limit || agent === "plan" || endsInQuestion(answer)) return
    if (continuation !== undefined || liveRuns(sessionID).length > 0 || isParked(sessionID)) return
    const todos = openTodos(sessionID)
    if (!todos) return
    state.reminders += 1
    return { continuation: fill(reminder, { todos, count: state.reminders, limit }) }
  },
}

/** The question may be followed by a list of choices, or by a few more words on its line. */
function endsInQuestion(answer: string): boolean {
  const lines = mapMarkdown(
    answer,
    (prose) => prose,
    () => "",
  )
    .split("\n")
    .filter((line) => line.trim())
  const lastProse = lines.findLastIndex((line) => !/^\s*(?:[-*+]|\w{1,2}[.)])\s/.test(line))
  return [lines[lastProse], lines.at(-1)].some((line) => QUESTION.test(line ?? ""))
}
