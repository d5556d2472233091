import type { App } from "../app.ts"
import { messageOf } from "../base/errors.ts"
import { identifyCaller } from "../engine/access/caller.ts"
import { findRun } from "../engine/control.ts"
import { isAbandoned } from "../engine/live.ts"
import { progressLine } from "../engine/report/summary.ts"
import { resumeRun, startRun } from "../engine/start.ts"
import { isRefusal } from "../host/errors.ts"
import type { ToolCall } from "../host/port.ts"
import { type Order, type OrderResult, orderResults, orders, type ViewerOrder } from "./mailbox.ts"

const POLL_MS = 100

/** Inside the host: carries out the CLI's orders until it says to close. */
export async function serveOrders(app: App, channel: string, sessionID: string, agent: string): Promise<void> {
  const call = await unattendedCall(app, sessionID, agent)
  for (;;) {
    for (const { key, value: order } of orders.list(`${channel}/`).toReversed()) {
      orders.delete(key)
      if (order.action === "close") return
      orderResults.put(key, await carryOut(order, call, app).catch((error) => ({ error: messageOf(error) })))
    }
    await Bun.sleep(POLL_MS)
  }
}

/** Resumes a run in the session that had it. No model is told, so nothing is spent beside the run. */
export async function resumeForViewer(app: App, order: ViewerOrder, agent = ""): Promise<OrderResult> {
  const { runID, sessionID, budgetUsd, resumes } = order
  const call = await unattendedCall(app, sessionID, agent)
  const run = findRun(app.project, runID)
  if (run.resumedAt.length > resumes) return { error: "It has just been resumed." }
  const live = await resumeRun(app, run, call, { budgetUsd }, true).catch((error) => {
    throw isRefusal(error.cause) ? new Error(`${messageOf(error)} To be asked, say "resume" in OpenCode.`) : error
  })
  const tell = (): Promise<void> =>
    app.host.show(run.sessionID, `${runID}, resumed from the viewer, has ended: ${progressLine(live.run)}`)
  live.done
    .then(() => (isAbandoned(live) ? undefined : tell()))
    .catch((error) => app.host.log("error", messageOf(error)))
  return { runID }
}

/** Nobody can be asked, so it is permitted only what the session's rules allow outright. */
export async function unattendedCall(app: App, sessionID: string, agent: string): Promise<ToolCall> {
  const { permit } = await identifyCaller(app, sessionID, agent)
  const { signal } = new AbortController()
  return { sessionID, agent, directory: app.host.directory, signal, permit, progress() {} }
}

async function carryOut(order: Order, call: ToolCall, app: App): Promise<OrderResult> {
  if (order.action === "start") return { runID: (await startRun(app, order.request, call, true)).run.id }
  if (order.action !== "resume") return {}
  return { runID: (await resumeRun(app, findRun(app.project, order.runID), call, order, true)).run.id }
}
