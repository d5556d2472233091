// An MCP server runs outside the sandbox, and one that is reached over HTTP knows only the user's checkout.
import { join } from "node:path"
import { messageOf } from "../../base/errors.ts"
import { listed } from "../../base/format.ts"
import { sessionState } from "../../base/session-state.ts"
import { pathsOf } from "../../git/trees.ts"
import { type LiveTask, lineage, notice } from "../live.ts"
import { changeSince } from "../seen-changes.ts"

/** By call. Each gives the checkout's files that have changed since it began. */
const watches = sessionState(() => new Map<string, () => Promise<string[]>>())

/** Before a call that nothing confines, so that the report can name what it does to the checkout. */
export async function watchCall(task: LiveTask, sessionID: string, callID: string, tool: string): Promise<void> {
  const warn = (error: unknown): undefined =>
    void task.live.app.host.log("warn", `Could not compare the checkout: ${messageOf(error)}`)
  // A nested run's checkout may be a workspace. The user's is that of the first run, whose report is the one that they get.
  const owner = lineage(task).at(-1) as LiveTask
  const store = await owner.live.store().catch(warn)
  const before = await store?.snapshot().catch(warn)
  if (!store || !before) return

  const compare = async (): Promise<string[]> => {
    const { from, to } = await changeSince(store, before, () => true)
    const differences = from === to ? [] : await store.differences(from, to)
    if (differences.length === 0) return []
    const [files, folder] = [pathsOf(differences), join(store.folder, "before", from.slice(0, 12))]
    await store.checkOut(from, differences, "before", folder)
    const saved = differences.some((file) => file.before) ? ` What they held before is in ${folder}.` : ""
    const cause = `While it used ${tool}, which runs outside the sandbox, these changed in the user's checkout, by that tool or by someone else`
    notice(owner, `${cause}: ${listed(files)}. What the tool changed is not checked, and undo leaves it.${saved}`)
    return files
  }
  watches(sessionID).set(callID, async () => (await compare().catch(warn)) ?? [])
}

/** Gives the files that changed. With no call it ends all of the session's, since one that fails is never reported. */
export async function endWatch(sessionID: string, callID?: string): Promise<string[]> {
  const open = watches(sessionID)
  const ending = [...open].filter(([id]) => id === (callID ?? id))
  for (const [id] of ending) open.delete(id)
  return (await Promise.all(ending.map(([, compare]) => compare()))).flat()
}
