import { cached } from "../cached.ts"
import type { Host } from "../port.ts"
import { usageOf } from "../usage.ts"
import { type Api, logFailure } from "./api.ts"
import { listAgents, listModels, readDefaults } from "./catalogue.ts"
import { ask, createChild, move } from "./children.ts"
import { send, show } from "./posts.ts"
import { readSession, sessionInfo } from "./sessions.ts"

export function createHost(api: Api, directory: string): Host {
  const host: Host = {
    generation: 1,
    directory,
    // The TUI runs its server on another thread, and `run --mini` is interactive.
    headless: Bun.isMainThread && process.argv.includes("run") && !process.argv.includes("--mini"),
    version: cached(async () => (await api("GET", "/global/health")).version),
    // The host starts a new instance whenever its providers or agents change.
    models: cached(() => listModels(api)),
    agents: cached(() => listAgents(api)),
    defaults: cached(() => readDefaults(api)),
    session: (sessionID) => sessionInfo(api, sessionID),
    spent: async (sessionID) => usageOf(await readSession(api, sessionID)),
    createChild: (child) => createChild(api, host, child),
    move: (sessionID, destination) => move(api, host, sessionID, destination),
    ask: (sessionID, question) => ask(api, host, sessionID, question),
    send: (sessionID, text) => send(api, sessionID, text),
    show: (sessionID, text, level = "info") => show(api, sessionID, text, level).catch(logFailure(host, "show a note")),
    abort: (sessionID) => api("POST", `/session/${sessionID}/abort`),
    release: (directory) => api("POST", "/instance/dispose", undefined, { directory }),
    log(level, message) {
      // Settled, because a failure to log has nowhere to go.
      void Promise.allSettled([api("POST", "/log", { service: "opencode-ultra", level, message })])
    },
  }
  return host
}
