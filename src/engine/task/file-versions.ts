import { existsSync, statSync } from "node:fs"
import { sessionState } from "../../base/session-state.ts"
import type { TaskState } from "../../run/state.ts"

/** The version of each file that a session last saw. */
const seenBy = sessionState(() => new Map<string, string>())
const underWay = new Map<string, string>()

export function versionOf(path: string): string {
  // A path through what has become a file is absent too, and asking for its times would throw.
  const stat = existsSync(path) && statSync(path, { bigint: true, throwIfNoEntry: false })
  return stat ? `${stat.mtimeNs} ${stat.size}` : "absent"
}

export function noteRead(sessionID: string, paths: string[]): void {
  for (const path of paths) seenBy(sessionID).set(path, versionOf(path))
}

export function noteWritten(sessionID: string, paths: string[]): void {
  noteRead(sessionID, paths)
  for (const path of paths) underWay.delete(path)
}

/**
 * Gives those of `paths` that the session must read before it writes them, or else reserves them all. A change during
 * its own shell command counts too: nothing tells a formatter's work from the user saving the file at that moment.
 */
export function beginWrite(sessionID: string, paths: string[], state: TaskState): string[] {
  const seen = seenBy(sessionID)
  const stale = paths.filter((path) => {
    if ((underWay.get(path) ?? sessionID) !== sessionID) return true
    const stat = statSync(path, { throwIfNoEntry: false })
    // A missing file holds nothing to lose, and cannot be read.
    if (!stat) return false
    if (seen.has(path)) return seen.get(path) !== versionOf(path)
    // It may have been read where we do not see it: through the shell, or before the session was continued.
    return isContinued(state) || stat.mtimeMs >= (state.startedAt ?? 0)
  })
  if (stale.length === 0) for (const path of paths) underWay.set(path, sessionID)
  return stale
}

/** A write that failed or was refused is never reported, so its reservation ends with the session's step. */
export function endWrites(sessionID: string): void {
  for (const [path, writer] of underWay) if (writer === sessionID) underWay.delete(path)
}

function isContinued({ task, spans, startedAt = 0 }: TaskState): boolean {
  const workedBefore = spans.some(({ phase, from }) => phase !== "queued" && from < startedAt)
  return workedBefore || task.session !== undefined
}
