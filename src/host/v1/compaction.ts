import { sessionState } from "../../base/session-state.ts"
import { type Instance, logFailure } from "./api.ts"
import { forModel, placed, savePart, type TextPart } from "./parts.ts"
import { memoryOf } from "./sessions.ts"

const latest = sessionState<{ note?: Promise<TextPart | undefined> }>("v1-compaction", () => ({}))

export async function onCompacting({ offer }: Instance, sessionID: string, context: string[]): Promise<void> {
  context.push(...(await offer.dispatch("compacting", { sessionID, instructions: [] })).instructions)
}

export function onCompacted(instance: Instance, sessionID: string): void {
  latest(sessionID).note = saveNotes(instance, sessionID)
}

/** The host does not wait for an event's handler, so the next message and request wait for it here. */
export async function compactionSettled(sessionID: string): Promise<TextPart | undefined> {
  return latest(sessionID).note
}

/** The notes join the message that asked for the summary, which stays in the history until the next summary. */
async function saveNotes({ api, host, offer }: Instance, sessionID: string): Promise<TextPart | undefined> {
  const messageID = memoryOf(sessionID).steps.compaction?.messageID
  const { notes } = await offer.dispatch("compacted", { sessionID, notes: [] })
  if (notes.length === 0 || !messageID) return undefined
  const part = placed(forModel(notes.join("\n\n")), sessionID, messageID)
  await savePart(api, part).catch(logFailure(host, "save the notes after compaction"))
  return part
}
