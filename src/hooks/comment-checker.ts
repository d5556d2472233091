import { sessionState } from "../base/session-state.ts"
import type { Edit } from "../context/comment-note.ts"
import { mayBeCode } from "../context/comments.ts"
import type { Hook } from "./hook.ts"

const MAX_BYTES = 500_000
/** A call that fails never reaches `afterTool`, so what it left behind has to expire. */
const MAX_PENDING_CALLS = 32

const pendingCalls = sessionState(() => new Map<string, Omit<Edit, "after">[]>())

export const commentChecker: Hook = {
  name: "comment-checker",

  async beforeTool({ sessionID, callID, writes, refusal }) {
    const paths = writes.filter(mayBeCode)
    if (paths.length === 0 || refusal) return undefined
    const texts = await Promise.all(paths.map(textOf))
    const pending = pendingCalls(sessionID)
    const files = paths.flatMap((path, index) => (texts[index] === undefined ? [] : { path, before: texts[index] }))
    pending.set(callID, files)
    if (pending.size > MAX_PENDING_CALLS) pending.delete(pending.keys().next().value as string)
    return undefined
  },

  async afterTool({ sessionID, callID, directory, output }, app) {
    const files = pendingCalls(sessionID).get(callID)
    if (!files) return undefined
    pendingCalls(sessionID).delete(callID)
    const edits = await Promise.all(files.map(async (file) => ({ ...file, after: (await textOf(file.path)) ?? "" })))
    const { commentNote } = await import("../context/comment-note.ts")
    const note = await commentNote(edits, directory, app.config().comment_checker)
    return note ? { output: `${output}\n\n${note}` } : undefined
  },
}

/** Empty for a file that does not exist. Undefined for one too large, or unreadable, which the tool itself reports. */
async function textOf(path: string): Promise<string | undefined> {
  const file = Bun.file(path)
  if (!(await file.exists())) return ""
  return file.size > MAX_BYTES ? undefined : file.text().catch(() => undefined)
}
