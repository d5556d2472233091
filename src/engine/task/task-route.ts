import type { App } from "../../app.ts"
import type { ModelChoice } from "../../host/port.ts"
import {
  type Assignment,
  audienceOf,
  demandNow,
  type RouteListener,
  selectionsOf,
  slotOf,
} from "../../routing/assignment.ts"
import { passOnAutoEffort } from "../../routing/auto-effort.ts"
import { childDemand } from "../../routing/child.ts"
import { currentWorld } from "../../routing/decide.ts"
import { barToEscalation, hasPlea } from "../../routing/escalation.ts"
import { claimRequest, currentOutages } from "../../routing/health.ts"
import { isDecision, keepReceipt, receiptFor } from "../../routing/receipts.ts"
import { showCountdown } from "../../routing/recovery.ts"
import { route } from "../../routing/route.ts"
import { choicesOf } from "../../routing/session-choices.ts"
import { park } from "../../routing/waking.ts"
import type { Task } from "../../run/task.ts"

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

/** `work` follows the task through its turns and sessions. */
export type ReadyRoute = { kind: "ready"; model: ModelChoice; reasons: string[]; work: Assignment }

type TaskRoute =
  | ReadyRoute
  /** Every model that could do it is out until then. */
  | { kind: "unavailable"; until: number; reason: string }
  | { kind: "refused"; reason: string }

/** The work of a task that `mayStartTurn` turned away, and its session if it has one yet. */
type TurnedAway = { work: Assignment; sessionID?: string }

/** Chooses a task's model. Sends nothing and takes no probe, since a long queue may come first. */
export async function routeTask(app: App, request: RouteRequest, before?: TurnedAway): Promise<TaskRoute> {
  const { task, runID, parentID, parentModel, escalated } = request
  const demand = before?.sessionID
    ? await demandNow(before.sessionID, before.work)
    : { ...(await childDemand(app, { ...task, runID, parentID, parentModel })), escalated }
  const found = route(demand, await currentWorld(app))
  const [audience, subject] = [audienceOf(parentID), `${task.agent} (${task.id})`]
  if (found.kind === "unavailable") {
    const waits = found.until - Date.now() <= app.config().routing.maxWaitMs
    keepReceipt(app, audience, receiptFor(waits ? "waiting" : "parked", subject, found))
    // Tasks that wait together are announced once.
    if (waits && (choicesOf(audience).waitingUntil ?? 0) <= Date.now()) showCountdown(app, audience, subject, found)
  } else if (before && found.kind === "ready" && found.model.model !== before.work.choice.model.model) {
    keepReceipt(app, audience, receiptFor("switched", subject, found), true)
  } else if (isDecision(found)) keepReceipt(app, audience, receiptFor("routed", subject, found), escalated)

  if (found.kind !== "ready") return found
  const { model, reasons } = found
  return { kind: "ready", model, reasons, work: { demand, choice: found, audience, setbacks: 0 } }
}

/** Whether a turn may go to the route's model now. Behind an open breaker, a yes makes that turn the probe. */
export function mayStartTurn({ model }: ReadyRoute): boolean {
  return claimRequest(model.model)
}

/** Called before each of a child's turns, so that its failures can be recovered within its tier. */
export function followRoute(
  sessionID: string,
  { runID, task }: RouteRequest,
  { work }: ReadyRoute,
  listener: RouteListener,
): void {
  work.task = { runID, id: task.id, listener }
  work.outageEnd = undefined
  slotOf(sessionID).assignment = work
  passOnAutoEffort(runID, sessionID)
}

/** After a child's turn failed: the reset time, when the cause was that its whole tier is out. */
export function outageEnd(sessionID: string): number | undefined {
  return slotOf(sessionID).assignment?.outageEnd
}

/** After a task failed for lack of capability: whether it earned one more try, a tier up. */
export function mayEscalate(app: App, sessionID: string, request: RouteRequest): boolean {
  const { assignment: work } = slotOf(sessionID)
  return work !== undefined && !request.escalated && hasPlea(work) && !barToEscalation(work, app.config())
}

/** A run ended with parked tasks: it is woken at `until`, and its session's user is told. */
export function parkRun(app: App, run: { runID: string; sessionID: string; until: number }): void {
  const models = [...currentOutages()].filter(([, outage]) => outage.until === run.until).map(([model]) => model)
  const notice = park(app, { ...run, models, selections: selectionsOf(run.sessionID) })
  void app.host.show(audienceOf(run.sessionID), `Tasks of ${run.runID} have no model. ${notice}`, "warning")
}
