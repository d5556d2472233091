import { type Cached, cached } from "../cached.ts"
import { checkSessionID, meaning } from "../errors.ts"
import type { AgentInfo, Host, ModelInfo, SessionInfo } from "../port.ts"
import { usageOf } from "../usage.ts"
import { ask, createChild, move } from "./children.ts"
import type { Context, Instance } from "./context.ts"
import { log } from "./log.ts"
import { send } from "./messages.ts"
import { toModelInfo } from "./model-info.ts"
import { portModel, portRule } from "./names.ts"
import { show } from "./notices.ts"
import { currentSelection } from "./selection.ts"
import { askedChildren, stateOf } from "./state.ts"
import { isVirtual } from "./virtual-models.ts"

/** Forgotten when the host says that its agents or models have changed. */
type Catalogue = { models: Cached<ModelInfo[]>; agents: Cached<AgentInfo[]> }

/** `instance` is called late: the plugin needs its Host before there is an offer to make an instance of. */
export function createHost(ctx: Context, instance: () => Instance): Host & Catalogue {
  return {
    generation: 2,
    directory: ctx.location.directory,
    get headless() {
      return instance()?.headless ?? false
    },
    version: async () => ctx.app.version,
    models: cached(() => listModels(instance())),
    agents: cached(() => listAgents(instance())),
    async defaults() {
      const { agent, model } = await currentSelection(ctx, {})
      return { agent, model: model?.model }
    },
    session: (sessionID) => describeSession(ctx, sessionID),
    spent: async (sessionID) => usageOf(await readSession(ctx, sessionID)),
    createChild: (child) => createChild(ctx, child),
    move: (sessionID, directory) => move(ctx, sessionID, directory),
    ask: (sessionID, question) => ask(instance(), sessionID, question),
    send: (sessionID, text) => send(instance(), sessionID, text),
    show: (sessionID, text) => show(ctx, sessionID, text),
    abort: async (sessionID) => void (await ctx.session.interrupt({ sessionID })),
    // A plugin cannot close a directory's instance on this host.
    release: async () => {},
    log,
  }
}

async function listModels({ ctx, offer }: Instance): Promise<ModelInfo[]> {
  const [models, providers] = await Promise.all([ctx.model.list(), ctx.provider.list()])
  return models.data
    .filter((model: any) => !isVirtual(offer, model))
    .map((model: any) => toModelInfo(model, providers.data.find(({ id }: any) => id === model.providerID)?.package))
}

async function listAgents({ ctx, settled }: Instance): Promise<AgentInfo[]> {
  await settled()
  return (await ctx.agent.list()).data.map(
    ({ id, description = "", mode, hidden, model, permissions }: any): AgentInfo => ({
      name: id,
      description,
      mode,
      hidden,
      model: model && portModel(model),
      rules: permissions.map(portRule),
    }),
  )
}

async function readSession(ctx: Context, sessionID: string): Promise<any> {
  checkSessionID(sessionID)
  return ctx.session.get({ sessionID }).catch((error: any) => {
    if (error?._tag !== "Session.NotFoundError") throw error
    error.message ||= `Session not found: ${sessionID}`
    throw meaning("NO_SUCH_SESSION", error)
  })
}

async function describeSession(ctx: Context, sessionID: string): Promise<SessionInfo> {
  const session = askedChildren.get(sessionID)?.session ?? (await readSession(ctx, sessionID))
  return {
    id: sessionID,
    parentID: session.parentID,
    directory: session.location.directory,
    ...(stateOf(sessionID).latest ?? (await currentSelection(ctx, session))),
    ...(session.revert && { canRedo: true }),
    rules: (session.permissions ?? []).map(portRule),
  }
}
