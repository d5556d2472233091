import { isAbsolute, relative, resolve, sep } from "node:path"
import type { App } from "../app.ts"
import { messageOf } from "../base/errors.ts"
import { isInside } from "../base/paths.ts"
import { checkoutOf } from "../base/project.ts"
import { isMissingSession } from "../host/errors.ts"
import type { AgentInfo, ToolCall } from "../host/port.ts"
import { actionFor } from "../host/rules.ts"
import { itemTasks } from "../run/fan-out.ts"
import { inDependencyOrder, refuseTooMany } from "../run/graph.ts"
import { type Check, commandsOf, type Task } from "../run/task.ts"
import { namesPath } from "../verify/command.ts"
import { refuseBusySessions } from "./continuing.ts"

/** Refuses what could not run, before anything starts. Gives the tasks with agent names as the host spells them. */
export async function validateTasks(
  app: App,
  tasks: Task[],
  { sessionID: callerID, directory }: ToolCall,
): Promise<Task[]> {
  refuseTooMany(tasks)
  inDependencyOrder(tasks)
  const { disabled_agents } = app.config()
  const agents = (await app.host.agents()).filter(({ name }) => !disabled_agents.includes(name))
  const named = tasks.map((task) => ({
    ...task,
    agent: agentNamed(agents, task.agent).name,
    canEdit: canEdit(agentNamed(agents, task.agent)),
    protect: task.protect?.map((glob) => withinProject(atAnyDepth(glob), directory)),
    files: task.files?.map((glob) => withinProject(glob, directory)),
    checks: task.checks.map((check) =>
      check.kind === "review" ? { ...check, agent: agentNamed(agents, check.agent).name } : check,
    ),
  }))

  refuseBusySessions(
    app.project.repository,
    named.map((task) => task.session),
  )
  for (const task of named) {
    for (const check of task.checks) await validateCheck(task, check)
    if (/#\d$/.test(task.id) && tasks.some(({ id, attempts }) => attempts && task.id.slice(0, -2) === id))
      throw new Error(`The id "${task.id}" is reserved for attempts.`)
    if (task.each && "items" in task.each) itemTasks(task, task.each.items)
    if (/\[\d+\]$/.test(task.id) && tasks.some(({ id, each }) => each && task.id.startsWith(`${id}[`)))
      throw new Error(`The id "${task.id}" is reserved for the items of each.`)
    if (!task.session) continue
    if (task.each || task.remote || task.attempts)
      throw new Error(`Task "${task.id}" cannot both continue a session and use each, remote or attempts.`)
    const session = await app.host.session(task.session).catch((error) => {
      if (!isMissingSession(error)) throw error
    })
    if (!session?.parentID || task.session === callerID) {
      throw new Error(`"${task.session}" is not a child's session id. Leave \`session\` out to start a new child.`)
    }
  }
  return named
}

export function refuseNamedCheckouts(app: App, tasks: Task[], check: string | undefined): void {
  for (const task of tasks.filter(({ isolate }) => isolate))
    for (const command of commandsOf(task)) refuseNamedCheckout(app, command, `"${task.id}"`)
  if (check) refuseNamedCheckout(app, check, "the run")
}

/** For a command that will run in a workspace. */
export function refuseNamedCheckout({ project: { checkout } }: App, command: string, whose: string): void {
  if (!checkout || !namesPath(command, checkout)) return
  throw new Error(
    `The check of ${whose} names ${checkout}, so it would not test the task's workspace. Use relative paths.`,
  )
}

/** A bare name matches in any folder, as in .gitignore. Protecting too much is the safer mistake, since the child is told. */
function atAnyDepth(glob: string): string {
  return /^\.?\w[^/\\*$]*\/?$/.test(glob) ? `**/${glob}` : glob
}

function withinProject(glob: string, directory: string): string {
  const own = (isAbsolute(glob) ? `./${relative(directory, glob)}` : glob).replace(/\\(?=[\w*.])/g, "/")
  if (own.startsWith("!"))
    throw new Error(`protect and files take no exclusions such as "${glob}". List what is meant.`)
  if (!own.split("/").includes("..")) return own
  const top = checkoutOf(directory) ?? directory
  const target = resolve(directory, own)
  if (!isInside(top, target)) throw new Error(`The glob ${glob} leaves ${top}.`)
  const plain = relative(directory, target).replaceAll(sep, "/")
  return plain.startsWith("..") ? plain : `./${plain}`
}

/** An agent that may edit only some files, such as tests, has a rule for them after the one that denies the rest. */
export function canEdit({ rules }: Pick<AgentInfo, "rules">): boolean {
  return ["*", ...rules.map(({ pattern }) => pattern)].some((path) => actionFor(rules, "edit", path) !== "deny")
}

export function findAgent<Agent extends { name: string }>(agents: Agent[], wanted: string): Agent | undefined {
  const plain = wanted.trim().replace(/^@/, "").toLowerCase()
  return agents.find(({ name }) => name === wanted) ?? agents.find(({ name }) => name.toLowerCase() === plain)
}

function agentNamed(agents: AgentInfo[], wanted: string): AgentInfo {
  const agent = findAgent(agents, wanted)
  if (agent) return agent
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
