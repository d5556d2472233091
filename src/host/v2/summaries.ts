import type { Context, Instance } from "./context.ts"
import { logFailure } from "./log.ts"
import { stateOf } from "./state.ts"

type Stored = { version: 1; notes: string[] }

function storageKey(sessionID: string): string {
  return `summary-notes/${sessionID}`
}

/**
 * Gathers the notes that go with a new summary. A message of their own would cost a model request, so they are stored
 * beside the session and joined to the summary in each request.
 */
export function onCompacted({ ctx, offer }: Instance, sessionID: string): void {
  const state = stateOf(sessionID)
  if (state.summarising === undefined) return
  state.summarising = undefined
  state.summaryNotes = offer.dispatch("compacted", { sessionID, notes: [] }).then(async ({ notes }) => {
    const stored: Stored = { version: 1, notes }
    await ctx.storage.set(storageKey(sessionID), stored).catch(logFailure("Storing a summary's notes"))
    return notes
  })
}

export function summaryNotes(ctx: Context, sessionID: string): Promise<string[]> {
  const state = stateOf(sessionID)
  const notes =
    state.summaryNotes ?? ctx.storage.get(storageKey(sessionID)).then((found?: Stored) => found?.notes ?? [])
  state.summaryNotes = notes
  return notes
}

export function dropSummaryNotes(ctx: Context, sessionID: string): Promise<void> {
  return ctx.storage.remove(storageKey(sessionID))
}
