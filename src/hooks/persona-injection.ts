import type { App } from "../app.ts"
import type { Moments } from "../host/moments.ts"
import { actionFor } from "../host/rules.ts"
import { loadAgents } from "../prompt/agents.ts"
import { activeModes } from "../prompt/modes.ts"
import { type Band, bandOf } from "../prompt/persona-band.ts"
import {
  guidanceFor,
  isAutoPersona,
  PERSONA_HOOK,
  PERSONA_TOOLS,
  type Persona,
  personaTurn,
  storedPersonas,
} from "../prompt/personas.ts"
import type { Hook } from "./hook.ts"

type Message = Moments["message"]

/** Any other agent has a purpose of its own, such as planning, that a persona must not replace. */
const GENERAL_AGENTS = ["sisyphus", "build"]

export const personaInjection: Hook = {
  name: PERSONA_HOOK,

  async message(message, app) {
    const { sessionID, isRoot, fromUser, selected, notes } = message
    if (!isRoot) return undefined
    const turn = personaTurn(sessionID)
    if (fromUser) turn.agent = selected.agent

    const lock = lockedPersona(message)
    const isOverruled = activeModes(sessionID).length > 0 || message.agent !== selected.agent
    const persona = isOverruled ? undefined : (lock ?? (await firstMessageBand(message, app)))
    turn.persona = persona
    if (!persona) return undefined

    const asSpec = persona === "spec" && (await maySwitchToSpec(selected.agent, app))
    if (!lock) void app.host.show(sessionID, `Persona for this turn: ${persona}.`)
    return {
      agent: asSpec ? "spec" : message.agent,
      notes: fromUser && !asSpec ? [...notes, ...guidanceFor(persona)] : notes,
      onlyTools: !lock || lock === "standard" ? PERSONA_TOOLS[persona] : message.onlyTools,
    }
  },

  async system({ sessionID }, app) {
    if (personaTurn(sessionID).persona !== "standard") return undefined
    const standard = loadAgents(app.config()).find(({ name }) => name === "standard")
    return standard && { text: `${standard.prompt}\n\nWorking directory: ${app.host.directory}`, sections: [] }
  },
}

function lockedPersona({ sessionID, fromUser, selected }: Message): Persona | undefined {
  const { band, lock } = storedPersonas.get(sessionID) ?? {}
  if (!lock || !fromUser || lock.agent === selected.agent) return lock?.persona
  storedPersonas.put(sessionID, { band })
  return undefined
}

async function firstMessageBand(message: Message, app: App): Promise<Band | undefined> {
  const { sessionID, isFirst, fromUser, text, selected } = message
  if (!isFirst || !fromUser || !isAutoPersona(app.config()) || !GENERAL_AGENTS.includes(selected.agent))
    return undefined
  if (selected.agent !== (await app.host.defaults()).agent) return undefined
  const band = bandOf(text)
  if (band) storedPersonas.put(sessionID, { band })
  return band
}

/** A change of agent swaps the permission rules, and must not lift a limit that the usual agent has. */
async function maySwitchToSpec(usualName: string, app: App): Promise<boolean> {
  const agents = await app.host.agents()
  const [usual, spec] = [usualName, "spec"].map((wanted) => agents.find(({ name }) => name === wanted))
  if (!usual || !spec || spec.mode === "subagent" || !GENERAL_AGENTS.includes(usualName)) return false
  const strictness = ["allow", "ask", "deny"]
  return [...usual.rules, ...spec.rules].every(({ permission, pattern }) => {
    const [before, after] = [usual, spec].map(({ rules }) => strictness.indexOf(actionFor(rules, permission, pattern)))
    return Number(after) >= Number(before)
  })
}
