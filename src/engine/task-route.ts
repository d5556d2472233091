import type { App } from "../app.ts"
import type { ModelChoice } from "../host/port.ts"
import type { Task } from "../journal/task.ts"
import { passOnAutoEffort } from "../routing/auto-effort.ts"
import type { Demand } from "../routing/candidates.ts"
import { childDemand } from "../routing/child.ts"
import { decide } from "../routing/decide.ts"
import { barToEscalation, hasPlea } from "../routing/escalation.ts"
import { currentOutages } from "../routing/health.ts"
import { isDecision, keepReceipt, receiptFor } from "../routing/receipts.ts"
import type { Choice } from "../routing/route.ts"
import { park } from "../routing/waking.ts"
import { audienceOf, type RouteListener, selectionsOf, slotOf } from "../routing/work.ts"

export type { RouteListener }

export type RouteRequest = {
  runID: string
  task: Task
  /** The session that asked for the run, and the model it is on. */
  parentID: string
  parentModel?: ModelChoice
  /** True for the one further try that `mayEscalate` granted. */
  escalated: boolean
}

export type TaskRoute =
  | ({ kind: "ready"; demand: Demand } & Choice)
  /** Every model that could do it is out until then. */
  | { kind: "unavailable"; until: number; reason: string }
  | { kind: "refused"; reason: string }

/** Chooses a task's model. Sends nothing. */
export async function routeTask(app: App, request: RouteRequest): Promise<TaskRoute> {
  const { task, runID, parentID, parentModel, escalated } = request
  const demand = { ...(await childDemand(app, { ...task, runID, parentID, parentModel })), escalated }
  const found = await decide(app, demand)
  if (isDecision(found)) {
    const receipt = receiptFor(found.kind === "ready" ? "routed" : "waiting", `${task.agent} (${task.id})`, found)
    keepReceipt(app, audienceOf(parentID), receipt, escalated)
  }
  return found.kind === "ready" ? { ...found, demand } : found
}

/** Called before each of a child's turns, so that its failures can be recovered within its tier. */
export function followRoute(
  _app: App,
  sessionID: string,
  { runID, task, parentID }: RouteRequest,
  route: TaskRoute & { kind: "ready" },
  listener: RouteListener,
): void {
  slotOf(sessionID).work = {
    demand: route.demand,
    choice: route,
    audience: audienceOf(parentID),
    task: { runID, id: task.id, listener },
    setbacks: 0,
  }
  passOnAutoEffort(runID, sessionID)
}

/** After a child's turn failed: the reset time, when the cause was that its whole tier is out. */
export function outageEnd(sessionID: string): number | undefined {
  return slotOf(sessionID).work?.outageEnd
}

/** After a task failed for lack of capability: whether it earned one more try, a tier up. */
export function mayEscalate(app: App, sessionID: string, request: RouteRequest): boolean {
  const { work } = slotOf(sessionID)
  return work !== undefined && !request.escalated && hasPlea(work) && !barToEscalation(work, app.config())
}

/** A run ended with parked tasks: it is woken at `until`, and its session's user is told. */
export function parkRun(app: App, run: { runID: string; sessionID: string; until: number }): void {
  const models = [...currentOutages()].filter(([, outage]) => outage.until === run.until).map(([model]) => model)
  const notice = park(app, { ...run, models, selections: selectionsOf(run.sessionID) })
  void app.host.show(audienceOf(run.sessionID), `Tasks of ${run.runID} have no model. ${notice}`, "warning")
}
