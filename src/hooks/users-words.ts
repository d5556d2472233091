import { noteUsersWords } from "../engine/users-words.ts"
import { modeState } from "../prompt/modes.ts"
import type { Hook } from "./hook.ts"

/** A review goes by what the user wrote, and not by what a model made of it. */
export const usersWords: Hook = {
  name: "users-words",
  message({ sessionID, isRoot, fromUser, text }) {
    if (isRoot && fromUser) noteUsersWords(sessionID, text, modeState(sessionID).isMidTurn)
    return undefined
  },
}
