import react from "../../fragments/persona-react.md" with { type: "text" }
import spec from "../../fragments/persona-spec.md" with { type: "text" }
import weak from "../../fragments/persona-weak.md" with { type: "text" }
import type { App } from "../app.ts"
import { sessionState } from "../base/session-state.ts"
import { fill } from "../base/template.ts"
import type { Config } from "../config/schema.ts"
import { records } from "../journal/records.ts"
import type { Band } from "./persona-band.ts"

export const PERSONA_HOOK = "persona-injection"

export type Persona = Band | "standard"

const GUIDANCE: Record<Band, string> = { react, spec, weak }

const EDITING = ["edit", "write", "apply_patch"]
const TOPICS = /\bpersonas?\b|dev.router|\b(spec|react|weak|standard|auto) mode|ペルソナ|人格/i
/** Without these, a lock could not be lifted. */
const ROUTER = ["dev_router_mode", "dev_router_status"]

export const PERSONA_TOOLS: Record<Persona, string[]> = {
  react: ["read", "bash", ...EDITING, ...ROUTER],
  spec: ["read", "grep", "glob", "question", ...EDITING, ...ROUTER],
  weak: ["read", "grep", "glob", "bash", ...EDITING, ...ROUTER],
  standard: ["read", "bash", ...EDITING, ...ROUTER],
}

type Stored = {
  band?: Band
  /** Ends when the user changes to another agent than `agent`. */
  lock?: { persona: Persona; agent: string }
}

export const storedPersonas = records<Stored>("persona.v1")

type Turn = {
  /** The agent the user had selected at the latest message. */
  agent?: string
  persona?: Persona
}

export const personaTurn = sessionState<Turn>(() => ({}))

export function guidanceFor(persona: Persona): string[] {
  return persona === "standard" ? [] : [fill(GUIDANCE[persona])]
}

export function isAutoPersona(config: Config): boolean {
  return config.persona.auto || process.env.OPENCODE_ROUTER_AUTO === "1"
}

export function hasPersonas(config: Config): boolean {
  return !config.disabled_hooks.includes(PERSONA_HOOK)
}

/** Whether a session in which the user said this needs the personas' tools. */
export function arePersonasWanted(said: string, app: App, sessionID: string): boolean {
  return TOPICS.test(said) || isAutoPersona(app.config()) || Boolean(storedPersonas.get(sessionID)?.lock)
}
