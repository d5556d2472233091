import type { App } from "../app.ts"
import { messageOf } from "../base/errors.ts"
import { isMissingSession } from "../host/errors.ts"
import type { AgentInfo } from "../host/port.ts"
import { itemTasks } from "../run/fan-out.ts"
import { inDependencyOrder, refuseTooMany } from "../run/graph.ts"
import { type Check, commandsOf, type Task } from "../run/task.ts"
import { refuseBusySessions } from "./continuing.ts"

/** Refuses what could not run, before anything starts. Gives the tasks with agent names as the host spells them. */
export async function validateTasks(app: App, tasks: Task[], callerID: string): Promise<Task[]> {
  refuseTooMany(tasks)
  inDependencyOrder(tasks)
  const { disabled_agents } = app.config()
  const agents = (await app.host.agents()).filter(({ name }) => !disabled_agents.includes(name))
  const named = tasks.map((task) => ({
    ...task,
    agent: agentNamed(agents, task.agent),
    checks: task.checks.map((check) =>
      check.kind === "review" ? { ...check, agent: agentNamed(agents, check.agent) } : check,
    ),
  }))

  refuseBusySessions(
    app.project.repository,
    named.map((task) => task.session),
  )
  for (const task of named) {
    for (const check of task.checks) await validateCheck(task, check)
    const { checkout } = app.project
    if (task.isolate && checkout && commandsOf(task).some((command) => namesPath(command, checkout))) {
      throw new Error(
        `The check of "${task.id}" names ${checkout}, so it would not test the task's workspace. Use relative paths.`,
      )
    }
    if (task.each && "items" in task.each) itemTasks(task, task.each.items)
    if (/\[\d+\]$/.test(task.id) && tasks.some(({ id, each }) => each && task.id.startsWith(`${id}[`)))
      throw new Error(`The id "${task.id}" is reserved for the items of each.`)
    if (!task.session) continue
    if (task.each || task.remote)
      throw new Error(`Task "${task.id}" cannot both continue a session and use each or remote.`)
    const session = await app.host.session(task.session).catch((error) => {
      if (!isMissingSession(error)) throw error
    })
    if (!session?.parentID || task.session === callerID) {
      throw new Error(`"${task.session}" is not a child's session id. Leave \`session\` out to start a new child.`)
    }
  }
  return named
}

function namesPath(command: string, path: string): boolean {
  return new RegExp(`(?<![\\w./-])${RegExp.escape(path)}(?![\\w.-])`).test(command)
}

function agentNamed(agents: AgentInfo[], wanted: string): string {
  const plain = wanted.trim().replace(/^@/, "").toLowerCase()
  const agent = agents.find(({ name }) => name === wanted) ?? agents.find(({ name }) => name.toLowerCase() === plain)
  if (agent) return agent.name
  const offered = agents.filter(({ hidden, mode }) => !hidden && mode !== "primary").map(({ name }) => name)
  throw new Error(`There is no agent "${wanted}". Choose from: ${offered.join(", ")}.`)
}

async function validateCheck(task: Task, check: Check): Promise<void> {
  if (check.kind !== "schema") return
  const { Validator } = await import("@cfworker/json-schema")
  try {
    new Validator(structuredClone(check.schema), "2020-12", false).validate({})
  } catch (error) {
    throw new Error(`The schema of task "${task.id}" cannot be used: ${messageOf(error)}`)
  }
}
