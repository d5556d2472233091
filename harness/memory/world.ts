import type { StartPlugin } from "../../src/host/offer.ts"
import type { Host } from "../../src/host/port.ts"
import { defaultsOf, listAgents, listModels } from "./catalogue.ts"
import { newSession, sessionOf, type World } from "./state.ts"
import { abort, ask, post, show } from "./turns.ts"

export const VERSION = "1.0.0-memory"

/** A host that keeps its sessions in memory. It goes by OpenCode 1's names for tools and permissions. */
export function createWorld(start: StartPlugin, setup: Pick<World, "config" | "headless" | "play">): World {
  const world: World = {
    ...setup,
    instances: new Map(),
    sessions: new Map(),
    prompts: new Map(),
    instance(directory) {
      const running = world.instances.get(directory)
      if (running) return running
      const offer = start(hostAt(world, directory))
      const instance = { offer, agents: listAgents(world.config, offer) }
      world.instances.set(directory, instance)
      return instance
    },
  }
  return world
}

/** The port, for the plugin's instance in one folder. */
export function hostAt(world: World, directory: string): Host {
  const models = listModels(world.config)
  return {
    generation: 1,
    directory,
    headless: world.headless,
    version: async () => VERSION,
    models: async () => models,
    agents: async () => world.instance(directory).agents,
    defaults: async () => defaultsOf(world.config, world.instance(directory).offer),
    session: async (id) => ({ ...sessionOf(world, id).info }),
    spent: async (id) => ({ ...sessionOf(world, id).spent }),
    async createChild({ title, directory: own = directory, ...child }) {
      world.instance(own)
      return newSession(world, { ...child, directory: own }, true).info.id
    },
    async move(id, destination) {
      world.instance(destination)
      sessionOf(world, id).info.directory = destination
    },
    ask: async (id, question) => ask(world, sessionOf(world, id), question),
    send: async (id, text) => post(world, sessionOf(world, id), { text }),
    show: async (id, text) => show(world.sessions.get(id), text),
    abort: async (id) => abort(sessionOf(world, id)),
    async release(folder) {
      const instance = world.instances.get(folder)
      world.instances.delete(folder)
      await instance?.offer.dispose()
    },
    log: (level, message) => void (level === "error" && console.error(message)),
  }
}
