import type { ResumeRequest, RunRequest } from "../engine/start.ts"
import { records } from "../journal/records.ts"

/** Names the mailbox, in the environment of an OpenCode that the CLI started. Its one message is the same name. */
export const CHANNEL_VARIABLE = "OPENCODE_ULTRA_CHANNEL"

export type Order =
  | { action: "start"; request: RunRequest }
  | ({ action: "resume"; runID: string } & ResumeRequest)
  | { action: "ping" }
  | { action: "close" }

export type OrderResult = { runID?: string; error?: string }

/** How the CLI talks to the plugin inside its OpenCode. Keys are `<channel>/<order id>`. */
export const orders = records<Order>("cli-order")
export const orderResults = records<OrderResult>("cli-receipt")

/** The sessions that hold such an OpenCode open. No model must ever be asked to continue one. */
export const cliSessions = records<true>("cli-session", 200)

/**
 * A resume that was asked for in the viewer. It lapses at `until`, so that nothing is spent long after the click, and
 * once the run has had more than its `resumes`, so that two clicks do not run it twice.
 */
export type ViewerOrder = { runID: string; sessionID: string; budgetUsd?: number; until: number; resumes: number }

/** Keys are `<project root>\n<order id>`, and the answer is among the `orderResults`. */
export const viewerOrders = records<ViewerOrder>("viewer-order.v1", 100)

/** True for the one process that gets the order: an OpenCode that will carry it out, or the viewer taking it back. */
export function takeViewerOrder(key: string): boolean {
  let isTaken = false
  viewerOrders.update(key, (order) => {
    isTaken = order !== undefined
    return undefined
  })
  return isTaken
}
