import movedText from "../../../rules/work-moved.md" with { type: "text" }
import verifiedText from "../../../rules/work-verified.md" with { type: "text" }
import { sessionState } from "../../base/session-state.ts"
import { fill } from "../../base/template.ts"
import { records } from "../../journal/records.ts"

/** By chat, in the journal, since a shell or the viewer may be what moved the work. */
const untold = records<string[]>("untold-moves", 200)

export function noteMove(sessionID: string, what: string): void {
  untold.update(sessionID, (earlier = []) => [...earlier, what])
}

/** What the chat's model has not heard yet of undos and applies. */
export function takeNewsOfMoves(sessionID: string): string[] {
  const moves = untold.get(sessionID)
  if (moves) untold.delete(sessionID)
  return moves ? [fill(movedText, { moves: moves.join("\n") })] : []
}

const verdicts = sessionState<{ report?: string }>(() => ({}))

/** What a command shows reaches no model, yet the user's next message is likely to be "fix that". */
export function noteVerdict(sessionID: string, report: string): void {
  verdicts(sessionID).report = report
}

export function takeNewsOfVerdict(sessionID: string): string[] {
  const { report } = verdicts(sessionID)
  verdicts(sessionID).report = undefined
  return report ? [fill(verifiedText, { report })] : []
}
