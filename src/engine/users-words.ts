import { headOf } from "../base/clip.ts"
import { redactKeys } from "../base/keys.ts"
import { sessionState } from "../base/session-state.ts"

/** "Go ahead" means nothing without the messages before it. */
const KEPT = { messages: 4, characters: 6000 }

const written = sessionState<{ at: number; text: string; isMidTurn?: boolean }[]>(() => [])

export function noteUsersWords(sessionID: string, text: string, isMidTurn?: boolean): void {
  const messages = written(sessionID)
  // These words go on to the journal, to another provider and into a pull request.
  const withoutKeys = headOf(redactKeys(text.trim().slice(0, 2 * KEPT.characters)), KEPT.characters)
  if (withoutKeys) messages.push({ at: Date.now(), text: withoutKeys, isMidTurn })
  messages.splice(0, Math.max(0, messages.length - KEPT.messages))
}

/** A correction comes with what it corrects. */
export function latestMessageIn(sessionID: string): { at: number; text: string } | undefined {
  const messages = written(sessionID)
  const first = messages.findLastIndex(({ isMidTurn }) => !isMidTurn)
  const texts = messages.slice(Math.max(first, 0)).map(({ text }) => text)
  const last = messages.at(-1)
  return last && { at: last.at, text: texts.join("\nThen: ") }
}

/** The user's latest messages in this process, oldest first. */
export function usersWordsIn(sessionID: string, after = 0): string | undefined {
  return (
    written(sessionID)
      .filter(({ at }) => at > after)
      .map(({ text }) => text)
      .join("\n\n---\n\n") || undefined
  )
}
