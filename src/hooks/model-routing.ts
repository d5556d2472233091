import type { App } from "../app.ts"
import { collectPending } from "../engine/report/background.ts"
import { isManaged, slotOf } from "../routing/assignment.ts"
import { announceAutoEffort } from "../routing/auto-effort.ts"
import { recordCapacity } from "../routing/capacity.ts"
import { routeHostChild } from "../routing/child.ts"
import { estimateTokens } from "../routing/decide.ts"
import { recordSuccess } from "../routing/health.ts"
import { routeOwnTurn } from "../routing/own-session.ts"
import { cancelParking, describeTime, waitingWork } from "../routing/parking.ts"
import { awaitModel, giveUp, recover } from "../routing/recovery.ts"
import { usesTiers } from "../routing/tiers.ts"
import type { Hook } from "./hook.ts"

/** Gives each turn its model and effort, and recovers the turn when that model fails. */
export const modelRouting: Hook = {
  name: "model-routing",

  async message(message, app) {
    const { sessionID, isRoot, fromUser, text } = message
    // The engine routes a task's turns.
    if (slotOf(sessionID).assignment?.task) return undefined
    if (!isRoot) return routeHostChild(app, message)
    if (fromUser) {
      dropParkedWork(app, sessionID)
      const announcement = announceAutoEffort(sessionID, text)
      if (announcement) void app.host.show(sessionID, announcement)
    }
    return routeOwnTurn(app, message)
  },

  async request({ sessionID, model, options }, app) {
    const slot = slotOf(sessionID)
    const { assignment, closingError } = slot
    slot.closingError = undefined
    if (closingError) return { refusal: closingError }
    if (!assignment) return undefined
    if (!assignment.lastRequestFailed) assignment.setbacks = 0
    assignment.lastRequestFailed = false

    if (assignment.isHeld) {
      assignment.isHeld = false
      slot.hold = new AbortController()
      const found = await awaitModel(app, sessionID, assignment, slot.hold.signal, model.model)
      if (slot.hold.signal.aborted) return { refusal: "Stopped while waiting for a model." }
      if (found.kind !== "ready") return { refusal: giveUp(app, sessionID, assignment, found).message }
    }
    const { choice } = assignment
    return choice.options && choice.model.model === model.model
      ? { options: { ...options, ...choice.options } }
      : undefined
  },

  exchange({ sessionID, model, purpose, startedAt, request, response }, app) {
    recordCapacity(model, response, startedAt)
    if (purpose !== "agent") return undefined
    if (response.ok) recordSuccess(model, startedAt)
    const slot = slotOf(sessionID)
    if (slot.assignment && (isManaged(slot.assignment) || usesTiers(app.config()))) {
      slot.tokens = request.body().then(estimateTokens, () => 0)
    }
    return undefined
  },

  async failure(moment, app) {
    const { assignment } = slotOf(moment.sessionID)
    return assignment && { recovery: await recover(app, assignment, moment) }
  },

  /** Only a refused request makes `opencode run` exit with a failure, so one more step is asked for and refused. */
  async idle({ sessionID, continuation, isBehind }, app) {
    if (!app.host.headless || continuation) return undefined
    const parked = waitingWork(sessionID).find(({ runID }) => runID)
    if (!parked) return undefined
    const results = await collectPending(sessionID, true)
    if (results || isBehind?.()) return { continuation: results }
    const error = `Tasks of ${parked.runID} are parked and unfinished. The limit resets at ${describeTime(parked.until)}.`
    slotOf(sessionID).closingError = error
    return { continuation: error }
  },

  compacted({ sessionID }) {
    const slot = slotOf(sessionID)
    slot.tokens = undefined
    if (slot.assignment)
      slot.assignment.demand = { ...slot.assignment.demand, needs: { tokens: 0, inputs: [], tools: true } }
    return undefined
  },

  aborted({ sessionID }) {
    slotOf(sessionID).hold?.abort()
    return undefined
  },

  undone({ sessionID }, app) {
    dropParkedWork(app, sessionID)
    return undefined
  },
}

function dropParkedWork(app: App, sessionID: string): void {
  if (cancelParking(sessionID) > 0) void app.host.show(sessionID, "Parked work no longer continues by itself.")
}
