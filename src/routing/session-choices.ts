import { records } from "../journal/records.ts"
import type { Tier } from "./tiers.ts"

/** What a user's session has chosen. It is stored, because `opencode run --continue` is a new process each time. */
export type SessionChoices = {
  /** The picker's model and the agent at the latest message. */
  selected?: string
  agent?: string
  /** The latest selection that was a real model, which an empty tier inherits. */
  lastReal?: string
  byHand?: boolean
  /** `/adaptive observe on|off`, which overrides `routing.mode`. */
  observe?: boolean
  /** What `adaptive_tier` asked for. */
  askedTier?: Tier
  /** Where routing put the session. */
  routed?: { model: string; tier?: Tier }
  waitingUntil?: number
}

const store = records<SessionChoices>("session-choices.v1")

export function choicesOf(sessionID: string): SessionChoices {
  return store.get(sessionID) ?? {}
}

export function updateChoices(sessionID: string, changes: SessionChoices): SessionChoices {
  return store.update(sessionID, (old) => ({ ...old, ...changes })) ?? changes
}
