import { setTimeout as sleep } from "node:timers/promises"
import cutOffText from "../../../rules/tasks/cut-off.md" with { type: "text" }
import { messageOf } from "../../base/errors.ts"
import { fill } from "../../base/template.ts"
import type { ChildEvent, ModelChoice, Turn } from "../../host/port.ts"
import { failure, type Task } from "../../run/task.ts"
import { noteAsking } from "../access/asking.ts"
import { settle } from "../budget.ts"
import { endTask, engine, holdUp, type LiveTask, record, stopTask } from "../live.ts"
import { admit, admitWithoutModel } from "./admission.ts"
import { openSession } from "./sessions.ts"
import type { Site } from "./site.ts"
import { noteHeard } from "./steering.ts"
import { followRoute, mayStartTurn, outageEnd, type ReadyRoute, type RouteRequest, routeTask } from "./task-route.ts"
import { spendReported, spendUnreported } from "./unreported.ts"
import { startWatchdog } from "./watchdog.ts"

/** How long a stopped child's partial output is waited for. */
const STOP_GRACE_MS = 10_000
const MAX_CONTINUATIONS = 2

/** An agent at work on a task: the worker, or a reviewer of its work. */
export type Child = {
  agent: string
  title: string
  request: RouteRequest
  route?: ReadyRoute
  sessionID?: string
  reviewer?: true
}

/** For the task's worker, or for another `task` that is done on its behalf. */
export function routeRequest({ live, state }: LiveTask, task: Task = state.task): RouteRequest {
  const escalated = task === state.task && state.escalated === true
  return { runID: live.run.id, task, parentID: live.caller.sessionID, parentModel: live.caller.model, escalated }
}

export function reviewerFor(task: LiveTask, agent: string): Child {
  const { id } = task.state.task
  const request = routeRequest(task, { id, agent, prompt: "", needs: [], checks: [], maxIterations: 1 })
  return { agent, title: `Review of ${id}`, request, reviewer: true }
}

/** Chooses the child's model and waits for a slot on it. */
export async function makeReady(task: LiveTask, child: Child): Promise<ReadyRoute> {
  task.stop.signal.throwIfAborted()
  const route = child.route ?? (await chooseRoute(task, child))
  child.route = route
  await admit(task, route.model.model)
  return route
}

/** Has the child take one turn. The message is written last, after any queue. Undefined when `timeoutMs` ran out. */
export async function askChild(
  task: LiveTask,
  site: Site,
  child: Child,
  message: () => string | Promise<string>,
  timeoutMs?: number,
): Promise<string | undefined> {
  const { live, state } = task
  // The model may have gone out while the task was queued, or while its checks ran.
  while (!mayStartTurn(await makeReady(task, child))) child.route = await chooseRoute(task, child)
  if (!child.sessionID) {
    const { agent, title, route } = child as Required<Child>
    child.sessionID = await openSession(task, { agent, title, directory: site.directory, model: route.model })
    if (!child.reviewer) record(live, { type: "session", task: state.task.id, sessionID: child.sessionID })
  }
  task.stop.signal.throwIfAborted()

  const deadline = timeoutMs ? AbortSignal.timeout(timeoutMs) : undefined
  const turn = await takeWholeTurn(task, site, child as Required<Child>, await message(), deadline)
  if (turn.outcome === "succeeded") noteHeard(task)
  task.told.clear()
  const isCutShort = turn.outcome !== "succeeded" || task.stop.signal.aborted
  if (isCutShort && turn.text && !child.reviewer)
    record(live, { type: "interrupted", task: state.task.id, text: turn.text })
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
  const hasChecks = state.task.isReview || (!child.reviewer && state.task.checks.length > 0)
  if (!turn.text.trim() && !hasChecks) endTask(task, failure("empty", "the child ended its turn with no answer"))
  return turn.text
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
  if (!state.outcome) record(live, { type: "routed", task: state.task.id, model, reasons, reviewer })
}

/** Has the child go on where the output limit cut it off, so that half an answer is never taken for the whole. */
async function takeWholeTurn(
  task: LiveTask,
  site: Site,
  child: Required<Child>,
  text: string,
  deadline?: AbortSignal,
): Promise<Turn> {
  let turn = await takeTurn(task, site, child, text, deadline)
  for (let continued = 0; turn.outcome === "succeeded" && turn.hitOutputLimit; continued++) {
    if (continued === MAX_CONTINUATIONS) {
      const message = `the model's output limit cut the answer off ${continued + 1} times running`
      return { outcome: "failed", text: turn.text, error: { message } }
    }
    const rest = await takeTurn(task, site, child, fill(cutOffText), deadline)
    turn = { ...rest, text: turn.text + rest.text }
  }
  return turn
}

async function takeTurn(
  task: LiveTask,
  site: Site,
  child: Required<Child>,
  text: string,
  deadline?: AbortSignal,
): Promise<Turn> {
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
  const turn = { task, agent, sessionID, site, watchdog, signal }
  engine.turns.add(turn)
  try {
    const watch = (event: ChildEvent): void => {
      watchdog.see(event)
      noteEvent(task, child, event)
    }
    const answered = app.host.ask(sessionID, { text, agent, model: child.route.model, signal, watch })
    return await Promise.race([answered, unanswered.promise]).finally(() => spendUnreported(task))
  } finally {
    signal.removeEventListener("abort", giveUpSoon)
    watchdog.stop()
    engine.turns.delete(turn)
    settle(task)
    holdUp(task, undefined)
  }
}

function noteEvent(task: LiveTask, { sessionID, reviewer }: Required<Child>, event: ChildEvent): void {
  const { live, state } = task
  if (!reviewer && state.briefed !== sessionID && !state.outcome)
    record(live, { type: "briefed", task: state.task.id, sessionID })
  if (event.kind === "step") spendReported(task, event.model, event.usage)
  if (event.kind === "asking")
    noteAsking(task, sessionID, event.what).catch((error) => live.app.host.log("warn", messageOf(error)))
  if (event.kind === "answered") holdUp(task, undefined)
}
