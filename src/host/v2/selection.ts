import type { Context } from "./context.ts"
import { hostModel, type ModelRef, portModel, sameModel } from "./names.ts"
import { askedChildren, type Selection, stateOf, turnOf } from "./state.ts"

type Session = { id: string; agent?: string; model?: ModelRef }

/** What the host would run the session on now. It fills in the defaults the way the host does. */
export async function currentSelection(ctx: Context, session: Omit<Session, "id">): Promise<Selection> {
  if (session.agent && session.model) return { agent: session.agent, model: portModel(session.model) }
  const agents: { id: string; model?: ModelRef }[] = (await ctx.agent.list()).data
  // The default agent is listed first.
  const agent = session.agent ?? agents[0]?.id ?? "build"
  const model = session.model ?? agents.find(({ id }) => id === agent)?.model ?? (await ctx.model.default()).data
  return { agent, model: model ? portModel(model) : undefined }
}

/** The user's choice: what we switched counts as what it was before, unless they have switched again since. */
export function ownSelection(sessionID: string, current: Selection): Selection {
  const { from, to } = stateOf(sessionID).turn?.switched ?? { from: current, to: current }
  return {
    agent: current.agent === to.agent ? from.agent : current.agent,
    model: sameModel(current.model, to.model) ? from.model : current.model,
  }
}

/** Switches until the turn ends. A child that the plugin is asking has no choice of its own to go back to. */
export async function switchForTurn(ctx: Context, sessionID: string, current: Selection, to: Selection): Promise<void> {
  const from = ownSelection(sessionID, current)
  const differs = from.agent !== to.agent || !sameModel(from.model, to.model)
  turnOf(ctx, sessionID).switched = differs && !askedChildren.has(sessionID) ? { from, to } : undefined
  stateOf(sessionID).latest = to
  await applySelection(ctx, sessionID, current, to)
}

export async function switchBack(ctx: Context, sessionID: string): Promise<void> {
  const { turn } = stateOf(sessionID)
  if (!turn?.switched) return
  const current = await currentSelection(ctx, await ctx.session.get({ sessionID }))
  const own = ownSelection(sessionID, current)
  turn.switched = undefined
  await applySelection(ctx, sessionID, current, own)
}

export async function applySelection(
  ctx: Context,
  sessionID: string,
  current: Selection,
  { agent, model }: Selection,
): Promise<void> {
  const changesAgent = agent !== current.agent
  if (changesAgent) await ctx.session.switchAgent({ sessionID, agent })
  // A session with no model of its own would take the new agent's.
  if (model && (changesAgent || !sameModel(model, current.model))) {
    await ctx.session.switchModel({ sessionID, model: hostModel(model) })
  }
}
