import type { Instance } from "./context.ts"
import { announceSilence } from "./exchanges.ts"
import { logFailure } from "./log.ts"
import { send } from "./messages.ts"
import { textOf } from "./names.ts"
import { flushNotices } from "./notices.ts"
import { switchBack } from "./selection.ts"
import { breakSocketStream } from "./sockets.ts"
import { askedChildren, inOrder, stateOf } from "./state.ts"

export function registerIdle(instance: Instance): Promise<unknown> {
  return instance.ctx.session.hook("experimental.idle", ({ sessionID }: any) =>
    onIdle(instance, sessionID).catch(logFailure("The idle hook")),
  )
}

async function onIdle(instance: Instance, sessionID: string): Promise<void> {
  const { ctx, offer } = instance
  // The engine alone decides whether its child goes on, and switches nothing that it would have to switch back.
  if (askedChildren.has(sessionID)) return
  if (!(await ctx.session.get({ sessionID })).parentID) {
    const entries: any[] = await ctx.session.context({ sessionID })
    const last = entries.findLast(({ type }) => type === "assistant")
    const agent = last?.agent ?? stateOf(sessionID).latest?.agent
    const isBehind = (): boolean => Boolean(stateOf(sessionID).turn?.typed.size)
    const { continuation } = await offer.dispatch("idle", { sessionID, agent, isBehind, answer: textOf(last?.content) })
    if (continuation !== undefined) return send(instance, sessionID, continuation)
  }
  // Done here as well as at the closing event, which `opencode run` does not wait for.
  await inOrder(sessionID, async () => {
    if (!stateOf(sessionID).turn?.hasInput) await switchBack(ctx, sessionID)
  })
}

/** The host has stopped working on the session. `outcome` is the last word of its event. */
export function endTurn({ ctx }: Instance, sessionID: string, outcome: string): Promise<void> {
  const state = stateOf(sessionID)
  if (outcome !== "succeeded") {
    state.turn?.ended.abort()
    breakSocketStream(sessionID, "Stopped before the response ended")
    announceSilence(sessionID)
  }
  return inOrder(sessionID, async () => {
    // The next message came in just ahead of this event, and the turn is now that message's.
    if (outcome === "succeeded" && state.turn?.hasInput) return
    await switchBack(ctx, sessionID).catch(logFailure("Restoring the agent and model"))
    state.turn = undefined
    await flushNotices(ctx, sessionID)
  })
}
