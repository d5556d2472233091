import { hasTerminal, postToast } from "../../journal/terminals.ts"
import type { Context } from "./context.ts"
import { logFailure } from "./log.ts"
import { inOrder, stateOf } from "./state.ts"

/** The user sees a synthetic message's description. This is its text, by which it is kept out of every request. */
export const NOTICE_TEXT = "(A notice was shown to the user.)"

/**
 * The host answers whatever is in a busy session's inbox with one more model request. So during a turn a notice waits
 * until another request is certain, which is while a tool runs, or until the turn is over. Esc in the TUI
 * also resumes the turn for whatever is in the inbox, so there it always waits for the end, and is a toast meanwhile.
 */
export async function show(ctx: Context, sessionID: string, text: string): Promise<void> {
  const { notices, turn } = stateOf(sessionID)
  notices.push(text)
  if (!turn) await showWhileIdle(ctx, sessionID, text)
  else if (hasTerminal(sessionID)) toastIfKept(sessionID, text)
  else if (turn.runningTools.size > 0) await flushNotices(ctx, sessionID)
}

/** What is added after an /undo is dropped with the messages taken back, so it waits for the next turn. */
async function showWhileIdle(ctx: Context, sessionID: string, text: string): Promise<void> {
  const session = await ctx.session.get({ sessionID }).catch(logFailure("Showing a notice"))
  if (session?.revert) postToast(sessionID, text)
  else if (!stateOf(sessionID).turn) await flushNotices(ctx, sessionID)
}

/** Behind the start or the end of a turn that is under way, since those show the notice themselves. */
function toastIfKept(sessionID: string, text: string): void {
  inOrder(sessionID, async () => {
    if (stateOf(sessionID).notices.includes(text)) postToast(sessionID, text)
  }).catch(logFailure("Showing a toast"))
}

export async function flushBeforeTool(ctx: Context, sessionID: string): Promise<void> {
  if (stateOf(sessionID).notices.length > 0 && !hasTerminal(sessionID)) await flushNotices(ctx, sessionID)
}

export async function flushNotices(ctx: Context, sessionID: string): Promise<void> {
  for (const description of stateOf(sessionID).notices.splice(0)) {
    await ctx.session
      .synthetic({ sessionID, text: NOTICE_TEXT, description, resume: false })
      .catch(logFailure("Showing a notice"))
  }
}
