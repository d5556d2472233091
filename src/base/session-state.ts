const MAX_SESSIONS = 1000

/** Each session's pieces of state, by the function that makes them. The most recently used session comes last. */
export const sessions = new Map<string, Map<() => object, object>>()

/** Declares a piece of in-memory state that each session has its own copy of. The least recently used are dropped. */
export function sessionState<T extends object>(create: () => T): (sessionID: string) => T {
  return (sessionID) => {
    const pieces = sessions.get(sessionID) ?? new Map<() => object, object>()
    sessions.delete(sessionID)
    sessions.set(sessionID, pieces)
    if (sessions.size > MAX_SESSIONS) forgetSession(sessions.keys().next().value as string)
    if (!pieces.has(create)) pieces.set(create, create())
    return pieces.get(create) as T
  }
}

export function forgetSession(sessionID: string): void {
  sessions.delete(sessionID)
}
