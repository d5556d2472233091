import { existsSync } from "node:fs"
import { messageOf } from "../base/errors.ts"
import { storeFolder } from "../base/paths.ts"
import type { Usage } from "../host/port.ts"
import { isAbandoned, type LiveRun, record } from "./live.ts"
import { chatSummary } from "./report/chat.ts"
import { parkRun } from "./task/task-route.ts"

/** Ends a run whose tasks have all ended. With `wakeAt`, it is resumed then for its parked tasks. */
export async function conclude(live: LiveRun, wakeAt: number | undefined): Promise<void> {
  const { app, run, parent } = live
  const warn = (error: unknown): undefined => void app.host.log("warn", `Could not tidy ${run.id}: ${messageOf(error)}`)
  // All comes before the last event, since whoever reads that may resume the run at once.
  live.over.abort()
  // The gate's workspace is free once the queue is.
  await live.gateQueue(() => undefined)
  if (existsSync(storeFolder(run.id)) && !isAbandoned(live)) {
    await (await import("./retention.ts")).closeStore(run).catch(warn)
    if (!parent) await (await import("./after-workspaces.ts")).afterWorkspaces(live).catch(warn)
  }
  const orchestrator = await orchestratorsSpending(live).catch(warn)
  record(live, { type: "ended", orchestrator })
  if (run.start && run.kind !== "turn" && !isAbandoned(live))
    await import("./job/outdating.ts").then(({ markOutdated }) => markOutdated(app.project.repository, run)).catch(warn)
  // A model may not pass on what the user must hear.
  const summary =
    parent || isAbandoned(live) || run.kind === "turn" || run.subject?.isForPublishing !== undefined
      ? undefined
      : chatSummary(run)
  if (summary) await app.host.show(run.sessionID, summary.text, summary.level)
  if (wakeAt && !parent && !run.cancelled) parkRun(app, { runID: run.id, sessionID: run.sessionID, until: wakeAt })
}

/** A child's own spending is in its run already. */
async function orchestratorsSpending(live: LiveRun): Promise<Usage | undefined> {
  if (live.parent || isAbandoned(live)) return undefined
  const usage = await live.app.host.spent(live.run.sessionID)
  return usage.tokens > 0 ? usage : undefined
}
