import type { App } from "../app.ts"
import { formatDuration } from "../base/format.ts"
import type { Moments, Recovery, RequestFailure } from "../host/moments.ts"
import { type Assignment, demandNow, isManaged, selectionsOf, subjectOf } from "./assignment.ts"
import { decide, noteRejected } from "./decide.ts"
import { classifyFailure, isSetback } from "./failure.ts"
import { describeSetback, recordSetback } from "./health.ts"
import { noteRouted } from "./own-session.ts"
import { describeTime } from "./parking.ts"
import { keepReceipt, receiptFor } from "./receipts.ts"
import { type Route, TOO_LARGE } from "./route.ts"
import { updateChoices } from "./session-choices.ts"
import { park } from "./waking.ts"

/** A provider may keep promising a reset in a second. OpenCode 2 itself gives up after the tenth failure of a step. */
const MAX_SETBACKS_IN_A_ROW = 9
const REST_AFTER_SETBACKS_MS = 5 * 60_000
const LOOK_EVERY_MS = 1000
const REMIND_EVERY_MS = 30_000

/** What to do about a failed request. Undefined leaves it to the host. */
export async function recover(
  app: App,
  assignment: Assignment,
  moment: Moments["failure"],
): Promise<Recovery | undefined> {
  const { sessionID, model, failure, signal } = moment
  const now = Date.now()
  const { kind, resetAt } = classifyFailure(failure, now)
  assignment.lastRequestFailed = true
  if (signal.aborted) return undefined
  if (kind === "config") return withoutEffort(app, assignment, failure)
  if (kind === "too-large") {
    // Smaller requests still pass, so the model is out for this work alone.
    const { needs } = assignment.demand
    const tooLargeFor = [...(needs.tooLargeFor ?? []), model.model]
    assignment.demand = { ...assignment.demand, needs: { ...needs, tooLargeFor } }
    return moveOn(app, assignment, moment, TOO_LARGE)
  }
  if (!isSetback(kind)) return undefined

  if (!isManaged(assignment) && (resetAt ?? now) - now <= app.config().routing.maxWaitMs) {
    if (resetAt) assignment.task?.listener.waiting(resetAt)
    return undefined
  }
  const isLate = failure.status === undefined && failure.body !== ""
  recordSetback(model.model, kind, resetAt, now, isLate)
  assignment.setbacks += 1
  if (assignment.setbacks > MAX_SETBACKS_IN_A_ROW) {
    const reason = `${model.model} ${describeSetback(kind)}, and ${assignment.setbacks} requests in a row have failed`
    const until = Math.max(resetAt ?? 0, now + REST_AFTER_SETBACKS_MS)
    return giveUp(app, sessionID, assignment, { ...assignment.choice, kind: "unavailable", until, reason })
  }
  return moveOn(app, assignment, moment, describeSetback(kind))
}

async function moveOn(
  app: App,
  assignment: Assignment,
  { sessionID, model, signal }: Moments["failure"],
  why: string,
): Promise<Recovery | undefined> {
  const found = await awaitModel(app, sessionID, assignment, signal)
  if (signal.aborted) return undefined
  if (found.kind !== "ready") return giveUp(app, sessionID, assignment, found)
  assignment.choice = found
  if (found.model.model !== model.model) {
    tellOfSwitch(app, assignment, `${model.model} ${why}`)
    if (assignment.demand.isOwn) noteRouted(sessionID, assignment)
  }
  return { action: "continue", model: found.model }
}

function tellOfSwitch(app: App, assignment: Assignment, reason: string): void {
  const { audience, choice, task } = assignment
  keepReceipt(app, audience, receiptFor("switched", subjectOf(assignment), { ...choice, kind: "ready" }), true)
  task?.listener.switched(choice.model, reason)
}

/** Routes the assignment again, waiting in place for as long as a model is due within `routing.maxWaitMs`. */
export async function awaitModel(
  app: App,
  sessionID: string,
  assignment: Assignment,
  signal: AbortSignal,
  boundTo?: string,
): Promise<Route> {
  const deadline = Date.now() + app.config().routing.maxWaitMs
  const demand = await demandNow(sessionID, assignment)
  let remindAt = 0
  for (;;) {
    const found = await decide(app, demand, boundTo)
    if (found.kind !== "unavailable" || found.until > deadline || signal.aborted) {
      if (remindAt > 0) updateChoices(assignment.audience, { waitingUntil: undefined })
      return found
    }
    const now = Date.now()
    assignment.task?.listener.waiting(found.until)
    if (now >= remindAt) {
      if (remindAt === 0) keepReceipt(app, assignment.audience, receiptFor("waiting", subjectOf(assignment), found))
      showCountdown(app, assignment.audience, subjectOf(assignment), found)
      remindAt = now + REMIND_EVERY_MS
    }
    // Another process, or `/adaptive health`, may bring a model back early.
    await Bun.sleep(Math.max(1, Math.min(found.until - now, LOOK_EVERY_MS)))
  }
}

export function showCountdown(
  app: App,
  audience: string,
  subject: string,
  wait: Route & { kind: "unavailable" },
): void {
  updateChoices(audience, { waitingUntil: wait.until })
  const left = formatDuration(Math.max(0, wait.until - Date.now()))
  void app.host.show(audience, `${wait.reason}. ${subject} continues in ${left}.`, "warning")
}

/** Ends the turn. A user's own session is parked here; a task is parked by its run, which asks for `outageEnd`. */
export function giveUp(
  app: App,
  sessionID: string,
  assignment: Assignment,
  found: Exclude<Route, { kind: "ready" }>,
): Recovery & { action: "stop" } {
  keepReceipt(app, assignment.audience, receiptFor("parked", subjectOf(assignment), found))
  if (found.kind === "refused") return { action: "stop", message: found.reason }

  const { until, reason, candidates } = found
  assignment.setbacks = 0
  assignment.outageEnd = until
  const models = candidates.entries.map(({ model }) => model)
  const outlook = assignment.demand.isOwn
    ? park(app, { sessionID, until, models, selections: selectionsOf(sessionID) })
    : `The limit resets at ${describeTime(until)}.`
  return { action: "stop", message: `${reason}. ${outlook}` }
}

/** Effort is never a gate: where routing added it, the request goes again without. Catalogues overstate support. */
function withoutEffort(app: App, assignment: Assignment, failure: RequestFailure): Recovery | undefined {
  const { model: tried, options, effort, candidates } = assignment.choice
  const model = candidates.entries.find((entry) => entry.model === tried.model)
  if (!model || (!options && model.variant === tried.variant)) return undefined

  // A model's own name may hold one of these words.
  const body = failure.body.replaceAll(tried.model.slice(tried.model.indexOf("/") + 1), "")
  const blamesEffort = /reasoning|thinking|effort/i.test(body) && !/signature/i.test(body)
  // An option is our guess, so it is suspected even where the provider does not say what it disliked.
  if (!blamesEffort && !(options && failure.status !== 404)) return undefined
  if (blamesEffort) noteRejected(tried)
  const reason = `${tried.model} rejected ${tried.variant ? `the variant ${tried.variant}` : "the reasoning option"}`
  assignment.choice = { model, candidates, effort: effort && { ...effort, applied: false }, reasons: [reason] }
  const receipt = receiptFor("routed", subjectOf(assignment), { kind: "ready", ...assignment.choice })
  keepReceipt(app, assignment.audience, receipt)
  assignment.task?.listener.switched(model, reason)
  return { action: "continue", model }
}
