import { isMissingSession } from "../../host/errors.ts"
import type { AgentInfo, ModelChoice, Rule } from "../../host/port.ts"
import { failure } from "../../run/task.ts"
import { leaseHolding } from "../../workspace/leases.ts"
import { childRules, isLooser, withEditAndShell } from "../access/child-rules.ts"
import { endTask, type LiveTask, record } from "../live.ts"

export async function openSession(
  task: LiveTask,
  child: { agent: string; title: string; directory: string; model: ModelChoice },
): Promise<string> {
  const { app, run } = task.live
  const agent = await agentInfo(task, child.agent)
  const elsewhere = child.directory !== app.host.directory
  return app.host.createChild({
    ...child,
    parentID: run.sessionID,
    // A workspace's instance reads its own config, so the rules that the user's instance has are stated in full.
    rules: [...(elsewhere ? agent.rules : []), ...rulesFor(task, agent)],
    directory: elsewhere ? child.directory : undefined,
  })
}

/**
 * The session that the task should go on in, if any. A session keeps the rules it was made with, so one made under a
 * freer parent must not serve a stricter one.
 */
export async function continueSession(task: LiveTask, agent: string): Promise<string | undefined> {
  const { live, state } = task
  const wanted = state.sessionID ?? state.task.session
  if (!wanted) return undefined
  const info = await agentInfo(task, agent)
  const session = await live.app.host.session(wanted).catch((error) => {
    // The user may have deleted the task's own. Its brief and its notes then go to a new one.
    if (!state.sessionID || !isMissingSession(error)) throw error
  })
  if (session && !isLooser(info.rules, session.rules, rulesFor(task, info))) {
    if (!state.sessionID) record(live, { type: "session", task: state.task.id, sessionID: wanted })
    return wanted
  }
  if (state.sessionID) return undefined
  return endTask(task, failure("permission", `session ${wanted} may do more than you may now. Start a new child.`))
}

/** A continued child's old workspace may be another task's by now. Gives that folder, if its session had to leave it. */
export async function followSite(
  { live }: LiveTask,
  sessionID: string | undefined,
  directory: string,
): Promise<string | undefined> {
  if (!sessionID || !leaseHolding(directory)) return undefined
  const before = (await live.app.host.session(sessionID)).directory
  await live.app.host.move(sessionID, directory)
  return before === directory ? undefined : before
}

async function agentInfo(task: LiveTask, name: string): Promise<AgentInfo> {
  const agent = (await task.live.app.host.agents()).find((known) => known.name === name)
  if (!agent) endTask(task, failure("setup", `the agent ${name} no longer exists`))
  return task.state.task.isReview ? { ...agent, rules: withEditAndShell(agent.rules, task.live.caller.rules) } : agent
}

function rulesFor({ live, state }: LiveTask, agent: AgentInfo): Rule[] {
  if (state.task.isReview) return childRules(live.app, live.caller.rules, agent, Infinity)
  const rules = live.childRules.get(agent.name) ?? childRules(live.app, live.caller.rules, agent, live.run.depth)
  live.childRules.set(agent.name, rules)
  return rules
}
