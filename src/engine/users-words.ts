import { headOf } from "../base/clip.ts"
import { replaceKeys } from "../base/keys.ts"
import { sessionState } from "../base/session-state.ts"

/** "Go ahead" means nothing without the messages before it. */
const KEPT = { messages: 4, characters: 6000 }

const written = sessionState<{ at: number; text: string }[]>(() => [])

export function noteUsersWords(sessionID: string, text: string): void {
  const messages = written(sessionID)
  // These words go on to the journal, to another provider and into a pull request.
  const withoutKeys = headOf(
    replaceKeys(text.trim().slice(0, 2 * KEPT.characters), () => "[redacted]"),
    KEPT.characters,
  )
  if (withoutKeys) messages.push({ at: Date.now(), text: withoutKeys })
  messages.splice(0, Math.max(0, messages.length - KEPT.messages))
}

export function latestMessageIn(sessionID: string): { at: number; text: string } | undefined {
  return written(sessionID).at(-1)
}

/** The user's latest messages in this process, oldest first. */
export function usersWordsIn(sessionID: string): string | undefined {
  return (
    written(sessionID)
      .map(({ text }) => text)
      .join("\n\n---\n\n") || undefined
  )
}
