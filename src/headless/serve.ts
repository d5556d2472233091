import type { App } from "../app.ts"
import { messageOf } from "../base/errors.ts"
import { identifyCaller } from "../engine/access/caller.ts"
import { findRun } from "../engine/control.ts"
import { resumeRun, startRun } from "../engine/start.ts"
import type { ToolCall } from "../host/port.ts"
import { type Order, type OrderResult, orderResults, orders } from "./mailbox.ts"

const POLL_MS = 100

/** Inside the host: carries out the CLI's orders until it says to close. */
export async function serveOrders(app: App, channel: string, sessionID: string, agent: string): Promise<void> {
  const { permit } = await identifyCaller(app, sessionID, agent)
  const { signal } = new AbortController()
  const call: ToolCall = { sessionID, agent, directory: app.host.directory, signal, permit, progress() {} }
  for (;;) {
    for (const { key, value: order } of orders.list(`${channel}/`).toReversed()) {
      orders.delete(key)
      if (order.action === "close") return
      orderResults.put(key, await carryOut(order, call, app).catch((error) => ({ error: messageOf(error) })))
    }
    await Bun.sleep(POLL_MS)
  }
}

async function carryOut(order: Order, call: ToolCall, app: App): Promise<OrderResult> {
  if (order.action === "start") return { runID: (await startRun(app, order.request, call, true)).run.id }
  if (order.action !== "resume") return {}
  return { runID: (await resumeRun(app, findRun(app.project.repository, order.runID), call, order, true)).run.id }
}
