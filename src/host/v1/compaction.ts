import { sessionState } from "../../base/session-state.ts"
import { type Api, type Instance, logFailure, toChoice } from "./api.ts"
import { forModel, placed, savePart, type TextPart, tagged } from "./parts.ts"
import { queue } from "./posts.ts"
import { latestMessages, memoryOf } from "./sessions.ts"

const latest = sessionState<{ note?: Promise<TextPart | undefined> }>(() => ({}))

export async function onCompacting({ offer }: Instance, sessionID: string, context: string[]): Promise<void> {
  context.push(...(await offer.dispatch("compacting", { sessionID, instructions: [] })).instructions)
}

export function onCompacted(instance: Instance, sessionID: string): void {
  // The host also reports the empty attempt that `moveCompaction` leaves behind.
  if (memoryOf(sessionID).steps.compaction) latest(sessionID).note = saveNotes(instance, sessionID)
}

/** After a summary the host says "continue", even to a child that has just reported. Its reply would replace the report. */
export async function hasReported(api: Api, sessionID: string, requestID: string): Promise<boolean> {
  if (!memoryOf(sessionID).asked) return false
  const messages = await latestMessages(api, sessionID)
  const { info, parts = [] } = messages[messages.findIndex(({ info }) => info.id === requestID) - 1] ?? {}
  return info?.finish === "stop" && !parts.some(({ type }) => type === "tool")
}

/** A request for a summary that stays unanswered would take the place of the user's next message. */
export async function cancelCompaction(api: Api, sessionID: string, messageID: string): Promise<void> {
  const path = `/session/${sessionID}/message/${messageID}`
  const request = (await api("GET", path)).parts.find(({ type }: any) => type === "compaction")
  if (request) await api("DELETE", `${path}/part/${request.id}`)
  memoryOf(sessionID).steps.compaction = undefined
}

/**
 * `/compact` names the picker's model and passes no message hook. When that model is virtual, this asks again on the
 * one that answered last, and says whether there is one.
 */
export async function moveCompaction(api: Api, sessionID: string): Promise<boolean> {
  const last = (await latestMessages(api, sessionID)).findLast(({ info }) => info.finish && !info.summary)
  if (last) await queue(api, sessionID, tagged({ kind: "compaction", model: toChoice(last.info) }, forModel("")))
  return last !== undefined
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
