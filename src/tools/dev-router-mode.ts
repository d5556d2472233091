import { z } from "zod"
import { arePersonasWanted, guidanceFor, hasPersonas, personaTurn, storedPersonas } from "../prompt/personas.ts"
import { defineTool } from "./tool.ts"

export const devRouterMode = defineTool({
  name: "dev_router_mode",
  description:
    "When the user asks, lock this session's persona: spec plans first, react is hands-on, weak guides lightly, standard is minimal, auto unlocks.",
  input: z.object({ mode: z.enum(["spec", "react", "weak", "standard", "auto"]) }),
  when: hasPersonas,
  wanted: arePersonasWanted,
  async run({ mode }, { sessionID }, app) {
    const turn = personaTurn(sessionID)
    const { parentID, agent } = await app.host.session(sessionID)
    if (parentID) throw new Error("Only the user's own session has a persona.")
    if (mode === "standard" && app.config().disabled_agents.includes("standard")) {
      throw new Error("The standard agent is disabled in the config. Nothing changed.")
    }
    const lock = mode === "auto" ? undefined : { persona: mode, agent: turn.agent ?? agent ?? "" }
    storedPersonas.update(sessionID, (old) => ({ ...old, lock }))
    turn.persona = lock?.persona
    if (!lock) return "Unlocked. The usual agent and every tool are back from the next message."
    return [`Locked to ${mode} until auto or a change of agent.`, ...guidanceFor(lock.persona)].join("\n")
  },
})
