import { forgetSession } from "../../base/session-state.ts"
import { postToast } from "../../journal/terminals.ts"
import { CHILD_EVENTS } from "./child-events.ts"
import type { Instance } from "./context.ts"
import { logFailure } from "./log.ts"
import { askedChildren, stateOf } from "./state.ts"
import { dropSummaryNotes, onCompacted } from "./summaries.ts"
import { endTurn } from "./turn-end.ts"

const SESSION_EVENTS = [
  "session.execution.succeeded",
  "session.execution.failed",
  "session.execution.interrupted",
  "session.compaction.ended",
  "session.inbox.delivered",
  "session.inbox.cancelled",
  "session.revert.staged",
  "session.deleted",
]

/** Follows the host's events until `signal` aborts. `onCatalogue` is called when agents or models have changed. */
export async function followEvents(instance: Instance, signal: AbortSignal, onCatalogue: () => void): Promise<void> {
  const types = [...new Set([...SESSION_EVENTS, ...CHILD_EVENTS, "agent.updated", "model.updated"])]
  for await (const { type, data } of instance.ctx.event.subscribe({ types, signal })) {
    if (!data?.sessionID) onCatalogue()
    else if (stateOf(data.sessionID).owner === instance.ctx) {
      // Not awaited: one session's hooks must not hold up another's events.
      onSessionEvent(instance, type, data).catch(logFailure(`Handling ${type}`))
    }
  }
}

async function onSessionEvent(instance: Instance, type: string, data: any): Promise<void> {
  const { sessionID } = data
  askedChildren.get(sessionID)?.hear(type, data)
  if (type === "session.compaction.ended") onCompacted(instance, sessionID)
  // The user may withdraw a message, and a summary may replace one before any request has held it.
  if (type.startsWith("session.inbox.")) stateOf(sessionID).turn?.typed.delete(data.inboxID)
  if (type === "session.revert.staged") await onUndone(instance, sessionID, data.revert.messageID)
  if (type === "session.deleted") {
    forgetSession(sessionID)
    await dropSummaryNotes(instance.ctx, sessionID)
  }
  if (type.startsWith("session.execution.")) {
    const ending = endTurn(instance, sessionID, type.slice("session.execution.".length))
    await Promise.all([ending, data.reason === "user" && instance.offer.dispatch("aborted", { sessionID })])
  }
}

async function onUndone({ ctx, offer }: Instance, sessionID: string, messageID: string): Promise<void> {
  async function sentAt(): Promise<number> {
    const entries: any[] = await ctx.session.context({ sessionID })
    // One from before a compaction is not listed, and is older than all that are.
    return (entries.find(({ id }) => id === messageID) ?? entries[0])?.time.created ?? Date.now()
  }
  const { toast } = await offer.dispatch("undone", { sessionID, messageID, sentAt })
  if (toast) postToast(sessionID, toast)
}
