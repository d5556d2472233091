import reminder from "../../rules/open-todos.md" with { type: "text" }
import { sessionState } from "../base/session-state.ts"
import { fill } from "../base/template.ts"
import { liveRuns } from "../engine/live.ts"
import type { Host } from "../host/port.ts"
import { actionFor } from "../host/rules.ts"
import { openTodos } from "../prompt/todos.ts"
import { isParked } from "../routing/parking.ts"
import type { Hook } from "./hook.ts"

/** These agents stop so that the user can look at their plan. */
const PLANNERS = ["plan", "spec"]

/** Since the user last wrote. */
const progress = sessionState(() => ({ reminders: 0 }))

export const todoEnforcer: Hook = {
  name: "todo-enforcer",
  message({ sessionID, fromUser }) {
    if (fromUser) progress(sessionID).reminders = 0
    return undefined
  },
  async idle({ sessionID, agent, answer, continuation }, app) {
    const state = progress(sessionID)
    const limit = app.config().todo_enforcer.maxEnforcements
    if (state.reminders >= limit || PLANNERS.includes(agent)) return
    if (continuation !== undefined || liveRuns(sessionID).length > 0 || isParked(sessionID)) return
    const todos = openTodos(sessionID)
    if (!todos) return
    const { awaitsUser } = await import("../prompt/awaits-user.ts")
    if (awaitsUser(answer) || !(await mayEdit(app.host, sessionID, agent)) || !openTodos(sessionID)) return
    state.reminders += 1
    return { continuation: fill(reminder, { todos, count: state.reminders, limit }) }
  },
}

/** The todos of an agent that cannot edit are a plan for someone else. */
async function mayEdit(host: Host, sessionID: string, agent: string): Promise<boolean> {
  const [agents, session] = await Promise.all([host.agents(), host.session(sessionID)])
  const rules = agents.find(({ name }) => name === agent)?.rules ?? []
  return actionFor([...rules, ...session.rules], "edit", "*") !== "deny"
}
