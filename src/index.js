// This is JavaScript because OpenCode Desktop 1 loads plugins in Node, which refuses TypeScript in `node_modules`.
import manifest from "../package.json" with { type: "json" }

const NO_BUN = `${manifest.name} is off here: it needs Bun, and OpenCode Desktop 1 runs plugins in Node. The chat works without it. To use it, run \`opencode\` in a terminal.`

const firstCopy = Symbol.for(`${manifest.name}@${manifest.version}`)
const globals = /** @type {Record<symbol, string | undefined>} */ (globalThis)

/**
 * All instances share the module variables, so the rest of the package must be evaluated once. The path is computed
 * because, for each folder, OpenCode 2 evaluates again all that literal imports reach from here, lazy ones too. It is
 * kept for the process because a workspace may hold a copy of the package.
 * @returns {Promise<typeof import("./start.ts")>}
 */
function load() {
  globals[firstCopy] ??= import.meta.resolve("./start.ts")
  return import(globals[firstCopy])
}

/**
 * Desktop shows nothing when a plugin fails to load. This says so after the first answer, unseen by the model.
 * @type {import("@opencode-ai/plugin").Plugin}
 */
export const withoutBun = async ({ client }) => {
  /** @type {{ sessionID: string, agent: string, model: { providerID: string, modelID: string, variant?: string } }=} */
  let first
  let isTold = false
  return {
    async "chat.message"(_sender, { message }) {
      first ??= message
    },
    async event({ event }) {
      if (isTold || event.type !== "session.idle" || event.properties.sessionID !== first?.sessionID) return
      isTold = true
      // The host takes a message's agent and model as the session's choice.
      const { sessionID, agent, model } = first
      const notice = /** @type {const} */ ({ type: "text", text: NO_BUN, ignored: true })
      const body = { agent, model, variant: model.variant, noReply: true, parts: [notice] }
      await Promise.allSettled([client.session.prompt({ path: { id: sessionID }, body })])
    },
  }
}

/** OpenCode 1 calls `server` and OpenCode 2 calls `setup`. */
export default {
  id: manifest.name,
  /** @param {import("@opencode-ai/plugin").PluginInput} input */
  server: async (input) => (globalThis.Bun ? (await load()).startOnV1(input) : withoutBun(input)),
  /**
   * OpenCode 1 calls this as well, with a context that has no sessions.
   * @param {import("./host/v2/context.ts").Context} ctx
   */
  setup: async (ctx) => ctx.session && (await load()).startOnV2(ctx),
}
