import type { ModelChoice } from "../../src/host/port.ts"
import type { Choice } from "../driver.ts"
import { newSession, offerOf, sessionOf, type World } from "./state.ts"
import { compact } from "./summaries.ts"
import { abort, post, show } from "./turns.ts"

/** What a user can do in a project. Arguments and results are plain data, so that they can cross HTTP. */
export function userOf(world: World, project: string) {
  const at = (id: string) => sessionOf(world, id)
  return {
    create(hasTitle = false) {
      world.instance(project)
      return newSession(world, { directory: project, rules: [] }, hasTitle).info.id
    },
    messages: (id: string) => at(id).transcript,
    children: (id: string) => [...world.sessions.keys()].filter((child) => at(child).info.parentID === id),
    abort: (id: string) => abort(at(id)),
    idle: async (id: string) => void (await at(id).ended),

    /** A choice lasts until the next, as in the picker. */
    send(id: string, text: string, { agent, model, variant }: Choice) {
      const { selected } = at(id)
      if (agent) selected.agent = agent
      if (model || variant) selected.model = { model: model ?? world.config.model, variant }
      return post(world, at(id), { text, fromUser: true })
    },

    async command(id: string, name: string, text: string) {
      const session = at(id)
      const command = offerOf({ world, session }).commands.find((each) => each.name === name)
      if (!command) throw new Error(`There is no command /${name}`)
      const reply = await command.execute(text, id)
      if ("show" in reply) show(session, reply.show)
      else await post(world, session, { text: reply.send, notes: reply.notes, agent: reply.agent, fromUser: true })
    },

    compact: (id: string) =>
      compact({ world, session: at(id), agent: "compaction", model: at(id).info.model as ModelChoice }),

    permissions: (directory: string) => [...world.prompts.values()].filter((ask) => ask.directory === directory),
    reply: (id: string, isGranted: boolean) => world.prompts.get(id)?.answer(isGranted),
  }
}

export type User = ReturnType<typeof userOf>
