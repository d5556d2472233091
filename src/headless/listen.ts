import { setTimeout as sleep } from "node:timers/promises"
import type { App } from "../app.ts"
import { messageOf } from "../base/errors.ts"
import { CHANNEL_VARIABLE, orderResults, takeViewerOrder, viewerOrders } from "./mailbox.ts"

const POLL_MS = 1000

/** Inside the host, until this instance closes: takes up the runs that the user resumes in the viewer. */
export async function listenToViewer(app: App, isClosed: () => boolean): Promise<void> {
  while (!isClosed()) {
    // An OpenCode that ends with its one turn would leave the run interrupted.
    if (!app.host.headless && !process.env[CHANNEL_VARIABLE])
      await takeOrders(app).catch((error) => app.host.log("warn", `Could not hear the viewer: ${messageOf(error)}`))
    await sleep(POLL_MS, undefined, { ref: false })
  }
}

async function takeOrders(app: App): Promise<void> {
  for (const { key, value: order } of viewerOrders.list(`${app.project.root}\n`)) {
    if (order.until < Date.now()) continue
    // Another OpenCode, such as one of the other version, may be the one that has the session.
    const session = await app.host.session(order.sessionID).catch(() => undefined)
    if (!session || !takeViewerOrder(key)) continue
    const result = await import("./serve.ts")
      .then(({ resumeForViewer }) => resumeForViewer(app, order, session.agent))
      .catch((error) => ({ error: messageOf(error) }))
    orderResults.put(key, result)
  }
}
