import { z } from "zod"
import { hooksSwitchedOffByFaults } from "../hooks/hook.ts"
import { arePersonasWanted, isAutoPersona, storedPersonas } from "../prompt/personas.ts"
import { defineTool } from "./tool.ts"

export const devRouterStatus = defineTool({
  name: "dev_router_status",
  description: "Show the session's persona band and lock, host version and failed hooks.",
  input: z.object({}),
  wanted: arePersonasWanted,
  async run(_args, { sessionID }, app) {
    const { band, lock } = storedPersonas.get(sessionID) ?? {}
    return [
      `band: ${band ?? "none"}`,
      `lock: ${lock?.persona ?? "none"}`,
      `automatic personas: ${isAutoPersona(app.config()) ? "on" : "off"}`,
      `host: OpenCode ${await app.host.version()}`,
      `hooks switched off by faults: ${hooksSwitchedOffByFaults().join(", ") || "none"}`,
    ].join("\n")
  },
})
