import type { Moments } from "../moments.ts"
import type { Instance } from "./context.ts"
import { announceResponse, announceSilence, noteSent } from "./exchanges.ts"
import { logFailure } from "./log.ts"
import { receive } from "./messages.ts"
import { hostModel, portModel } from "./names.ts"
import { currentSelection, switchForTurn } from "./selection.ts"
import { breakSocketStream } from "./sockets.ts"
import { askedChildren, inOrder, stateOf, type TurnState } from "./state.ts"
import { isVirtual } from "./virtual-models.ts"

/** The hooks that follow a model request: its response, and its failure. */
export function registerResponses(instance: Instance): Promise<unknown> {
  const { ctx } = instance
  const startTimes = new WeakMap<Request, number>()
  return Promise.all([
    ctx.session.hook("http.request", (event: any) => {
      startTimes.set(event.request, Date.now())
      noteSent(instance, event, { request: requestOf(event.request), startedAt: Date.now() })
    }),
    ctx.session.hook("http.response", (event: any) =>
      onResponse(instance, event, startTimes.get(event.request) ?? Date.now()).catch(logFailure("The response hook")),
    ),
    ctx.session.hook("retry", async (event: any) => {
      const reason = await onFailure(instance, event).catch(logFailure("The retry hook"))
      // Merely declining the retry would end the turn in the provider's words.
      if (reason !== undefined) throw new Error(reason)
    }),
  ])
}

async function onResponse(instance: Instance, event: any, startedAt: number): Promise<void> {
  const { request, response } = event
  event.response = await announceResponse(instance, event, { request: requestOf(request), response, startedAt })
}

function requestOf(sent: Request): Moments["exchange"]["request"] {
  return { url: sent.url, method: sent.method, headers: sent.headers, body: () => bodyOf(sent) }
}

/** The host compresses what it sends under a ChatGPT login. */
async function bodyOf(request: Request): Promise<string> {
  const copy = request.clone()
  if (request.headers.get("content-encoding") !== "zstd") return copy.text()
  return (await Bun.zstdDecompress(await copy.bytes())).toString()
}

/** Returns the reason when the turn must end here. */
async function onFailure(instance: Instance, event: any): Promise<string | undefined> {
  const { ctx, offer } = instance
  const { sessionID, agent, error } = event
  const { turn } = stateOf(sessionID)
  if (!turn || agent === "title") return
  breakSocketStream(sessionID, error.message)
  announceSilence(sessionID, error.message)
  if (isVirtual(offer, event.model)) return replaceVirtualModel(instance, turn, event)
  if (turn.isCompacting) return

  // A stream that broke carries the status it began with.
  const status = error.status >= 400 ? error.status : undefined
  const { recovery } = await offer.dispatch("failure", {
    sessionID,
    agent,
    model: portModel(event.model),
    failure: {
      status,
      headers: Object.fromEntries(turn.headers ?? []),
      body: error.response?.body ?? "",
      message: error.message,
    },
    signal: turn.ended.signal,
  })
  if (!recovery || turn.ended.signal.aborted) return
  if (recovery.action === "stop") {
    const watcher = askedChildren.get(sessionID)
    if (watcher) watcher.stoppedOn = status
    return recovery.message
  }
  await inOrder(sessionID, async () => {
    const current = await currentSelection(ctx, await ctx.session.get({ sessionID }))
    await switchForTurn(ctx, sessionID, current, { agent: current.agent, model: recovery.model })
  })
  event.decision = { retry: true, delay: 0 }
}

/** The host began this work by itself, or to compact, so no `message` hook has picked a model. */
async function replaceVirtualModel(instance: Instance, turn: TurnState, event: any): Promise<string | undefined> {
  const { sessionID } = event
  await receive(instance, sessionID, { text: "", stamp: { version: 1, fromPlugin: true } })
  turn.hasInput = false
  const real = stateOf(sessionID).latest?.model
  if (!real || isVirtual(instance.offer, hostModel(real))) {
    return turn.refusal ?? `${portModel(event.model).model} has no model behind it. Pick another model.`
  }
  event.decision = { retry: !turn.isCompacting, delay: 0 }
  if (!turn.isCompacting) return
  // A summary is retried on the model it began with, so this one is given up for another.
  event.error.message = `Compacting on ${real.model} instead.`
  await instance.ctx.session.compact({ sessionID })
}
