import { setTimeout as sleep } from "node:timers/promises"
import { messageOf } from "../../base/errors.ts"
import type { AgentInfo, ModelChoice, Rule, Turn } from "../../host/port.ts"
import { noteAsking } from "../access/asking.ts"
import { childRules, isLooser } from "../access/child-rules.ts"
import { spend } from "../budget.ts"
import { endTask, engine, failure, holdUp, type LiveTask, record, stopTask } from "../live.ts"
import { admit, admitWithoutModel } from "./admission.ts"
import { followRoute, mayStartTurn, outageEnd, type ReadyRoute, type RouteRequest, routeTask } from "./task-route.ts"
import { startWatchdog } from "./watchdog.ts"

/** How long a stopped child's partial output is waited for. */
const STOP_GRACE_MS = 10_000

/** An agent at work on a task: the worker, or a reviewer of its work. */
export type Child = {
  agent: string
  title: string
  directory: string
  request: RouteRequest
  route?: ReadyRoute
  sessionID?: string
  reviewer?: true
}

/** Chooses the child's model and waits for a slot on it. */
export async function makeReady(task: LiveTask, child: Child): Promise<ReadyRoute> {
  const route = child.route ?? (await chooseRoute(task, child))
  child.route = route
  await admit(task, route.model.model)
  return route
}

/** Has the child take one turn. Gives undefined when `timeoutMs` ran out first. */
export async function askChild(
  task: LiveTask,
  child: Child,
  text: string,
  timeoutMs?: number,
): Promise<string | undefined> {
  // The model may have gone out while the task was queued, or while its checks ran.
  while (!mayStartTurn(await makeReady(task, child))) child.route = await chooseRoute(task, child)
  child.sessionID ??= await openSession(task, child)
  task.stop.signal.throwIfAborted()

  const deadline = timeoutMs ? AbortSignal.timeout(timeoutMs) : undefined
  const turn = await takeTurn(task, child as Required<Child>, text, deadline)
  task.partial = turn.text || undefined
  task.stop.signal.throwIfAborted()
  await admitWithoutModel(task)

  if (turn.outcome === "failed") {
    const { message, status, permission } = turn.error
    const until = outageEnd(child.sessionID)
    if (until) endTask(task, { status: "parked", until, detail: message })
    const detail = status && !message.includes(String(status)) ? `HTTP ${status}: ${message}` : message
    endTask(task, failure(permission ? "permission" : "model", detail))
  }
  if (turn.outcome === "interrupted") {
    if (deadline?.aborted) return undefined
    endTask(task, { status: "cancelled", detail: "the child's session was stopped" })
  }
  if (!turn.text.trim()) endTask(task, failure("empty", "the child ended its turn with no answer"))
  task.partial = undefined
  return turn.text
}

/** A session keeps the rules it was made with, so one made under a freer parent must not serve a stricter one. */
export async function mayContinue(task: LiveTask, agent: string, sessionID: string): Promise<boolean> {
  const [session, info] = await Promise.all([task.live.app.host.session(sessionID), agentInfo(task, agent)])
  return !isLooser(info.rules, session.rules, rulesFor(task, info))
}

async function chooseRoute(task: LiveTask, child: Child): Promise<ReadyRoute> {
  const before = child.route && { work: child.route.work, sessionID: child.sessionID }
  for (;;) {
    const route = await routeTask(task.live.app, child.request, before)
    if (route.kind === "refused") endTask(task, failure("model", route.reason))
    if (route.kind === "ready") {
      noteRoute(task, child, route.model, route.reasons)
      return route
    }
    const wait = route.until - Date.now()
    if (wait > task.live.app.config().routing.maxWaitMs)
      endTask(task, { status: "parked", until: route.until, detail: route.reason })
    await sleep(Math.max(wait, 100), undefined, { signal: task.stop.signal })
  }
}

function noteRoute({ live, state }: LiveTask, { reviewer }: Child, model: ModelChoice, reasons: string[]): void {
  record(live, { type: "routed", task: state.task.id, model, reasons, reviewer })
}

async function openSession(task: LiveTask, child: Child): Promise<string> {
  const { app, run } = task.live
  const agent = await agentInfo(task, child.agent)
  const elsewhere = child.directory !== app.host.directory
  const sessionID = await app.host.createChild({
    parentID: run.sessionID,
    agent: child.agent,
    title: child.title,
    model: child.route?.model,
    // A workspace's instance reads its own config, so the rules that the user's instance has are stated in full.
    rules: [...(elsewhere ? agent.rules : []), ...rulesFor(task, agent)],
    directory: elsewhere ? child.directory : undefined,
  })
  if (!child.reviewer) record(task.live, { type: "session", task: task.state.task.id, sessionID })
  return sessionID
}

async function agentInfo(task: LiveTask, name: string): Promise<AgentInfo> {
  const agent = (await task.live.app.host.agents()).find((known) => known.name === name)
  return agent ?? endTask(task, failure("setup", `the agent ${name} no longer exists`))
}

function rulesFor({ live }: LiveTask, agent: AgentInfo): Rule[] {
  const rules = live.rulesByAgent.get(agent.name) ?? childRules(live.app, live.caller.rules, agent, live.run.depth)
  live.rulesByAgent.set(agent.name, rules)
  return rules
}

async function takeTurn(task: LiveTask, child: Required<Child>, text: string, deadline?: AbortSignal): Promise<Turn> {
  const { app } = task.live
  const { sessionID, agent } = child
  const signal = deadline ? AbortSignal.any([task.stop.signal, deadline]) : task.stop.signal
  const watchdog = startWatchdog(app.config().safety.agentTimeoutMs, (cause, detail) =>
    stopTask(task, failure(cause, detail)),
  )
  followRoute(sessionID, child.request, child.route, {
    waiting: watchdog.excuseUntil,
    switched(model, reason) {
      child.route = { ...child.route, model }
      noteRoute(task, child, model, [reason])
    },
  })

  const unanswered = Promise.withResolvers<Turn>()
  const giveUpSoon = (): void =>
    void setTimeout(() => unanswered.resolve({ outcome: "interrupted", text: "" }), STOP_GRACE_MS).unref()
  signal.addEventListener("abort", giveUpSoon)
  task.turn = { sessionID, watchdog, signal }
  engine.tasksBySession.set(sessionID, task)
  try {
    const answered = app.host.ask(sessionID, {
      text,
      agent,
      model: child.route.model,
      signal,
      watch(event) {
        watchdog.see(event)
        if (!child.reviewer && task.state.briefed !== sessionID) {
          record(task.live, { type: "briefed", task: task.state.task.id, sessionID })
        }
        if (event.kind === "step") spend(task, event.model, event.usage)
        if (event.kind === "asking")
          noteAsking(task, sessionID, event.what).catch((error) => app.host.log("warn", messageOf(error)))
        if (event.kind === "answered") holdUp(task, undefined)
      },
    })
    return await Promise.race([answered, unanswered.promise])
  } finally {
    signal.removeEventListener("abort", giveUpSoon)
    watchdog.stop()
    engine.tasksBySession.delete(sessionID)
    task.turn = undefined
    holdUp(task, undefined)
  }
}
