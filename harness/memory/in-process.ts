import type { App } from "../../src/app.ts"
import { findProject } from "../../src/base/project.ts"
import { configSchema } from "../../src/config/schema.ts"
import { features } from "../../src/features/all.ts"
import { runHooks } from "../../src/hooks/hook.ts"
import type { Moments } from "../../src/host/moments.ts"
import type { AgentOffer, Offer } from "../../src/host/offer.ts"
import type { Host } from "../../src/host/port.ts"
import { loadAgents } from "../../src/prompt/agents.ts"
import { defaultModels, hostConfig } from "../config.ts"
import type { Choice } from "../driver.ts"
import { newSession, type World } from "./state.ts"
import { accept } from "./turns.ts"
import { createWorld, hostAt } from "./world.ts"

type Options = {
  /** Top-level keys of the user's `opencode.json`. */
  config?: object
  /** In place of the plugin's. */
  agents?: AgentOffer[]
  /** Plays the children. */
  play?: World["play"]
  /** Methods that the test replaces, to make them fail for example. */
  host?: Partial<Host>
}

const hooks = features.flatMap((feature) => feature.hooks ?? [])

/**
 * The in-memory host and all of the plugin's hooks in the test's own process, with settings that no file holds and no
 * model. The test plays the user's session itself, so what the plugin sends or shows is only recorded.
 */
export function startInProcess(directory: string, settings: object = {}, options: Options = {}) {
  const config = configSchema.parse(settings)
  const offer: Offer = {
    agents: options.agents ?? loadAgents(config),
    defaultAgent: "sisyphus",
    demotedAgents: [],
    defaultRules: [],
    mcp: {},
    virtualModels: [],
    tools: [],
    commands: [],
    dispatch: (name, moment) => runHooks(hooks, name, moment, app),
    dispose: async () => {},
  }
  const world = createWorld(() => offer, {
    config: { ...hostConfig("", defaultModels, []), ...options.config },
    headless: false,
    play: options.play ?? (() => Promise.reject(new Error("The test plays no children."))),
  })

  const [sent, shown]: string[][] = [[], []]
  const host: Host = {
    ...hostAt(world, directory),
    send: async (_sessionID, text) => void sent.push(text),
    show: async (_sessionID, text) => void shown.push(text),
    ...options.host,
  }
  const app: App = { host, project: findProject(directory), config: () => config, primaryTools: ["spawn_agent"] }
  const { default_agent: usualAgent = "sisyphus", model: usualModel } = world.config
  const session = newSession(world, { directory, agent: usualAgent, model: { model: usualModel }, rules: [] })

  return {
    app,
    world,
    session,
    sessionID: session.info.id,
    sent,
    shown,
    /** Puts a moment to the hooks, by default as one of the session's latest turn. */
    at<Name extends keyof Moments>(name: Name, moment: object = {}): Promise<Moments[Name]> {
      const { id: sessionID, agent, model } = session.info
      return offer.dispatch(name, { sessionID, agent, model, ...moment } as Moments[Name])
    },
    /** Gives a message as the hooks left it. */
    say(text: string, picked: Choice & { fromUser?: boolean } = {}) {
      const { agent = usualAgent, fromUser = true, ...model } = picked
      session.selected = { agent, model: { model: usualModel, ...model } }
      return accept(world, session, { text, fromUser })
    },
  }
}
