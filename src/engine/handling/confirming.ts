import { sessionState } from "../../base/session-state.ts"
import type { Intent } from "./actions.ts"

const warned = sessionState<{ says?: string }>(() => ({}))

/** A chat has no dialog, so a risky action is refused with its warning, and done when it is asked for again. */
export function confirmByRepeating(sessionID: string, { says, risk }: Intent): void {
  const last = warned(sessionID)
  const isRepeat = last.says === says
  last.says = risk && !isRepeat ? says : undefined
  if (last.says) throw new Error(`Nothing was changed yet. Warning: ${risk} To go ahead all the same, ask again.`)
}
