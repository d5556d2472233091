import { processWide } from "./process-wide.ts"

const MAX_SESSIONS = 1000

const sessions = processWide("sessions", () => new Map<string, Map<string, unknown>>())

/** Declares a piece of in-memory state that each session has its own copy of. The least recently used are dropped. */
export function sessionState<T extends object>(name: string, create: () => T): (sessionID: string) => T {
  return (sessionID) => {
    const slots = sessions.get(sessionID) ?? new Map<string, unknown>()
    sessions.delete(sessionID)
    sessions.set(sessionID, slots)
    if (sessions.size > MAX_SESSIONS) forgetSession(sessions.keys().next().value as string)
    if (!slots.has(name)) slots.set(name, create())
    return slots.get(name) as T
  }
}

export function forgetSession(sessionID: string): void {
  sessions.delete(sessionID)
}
