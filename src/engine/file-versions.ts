import { statSync } from "node:fs"
import { processWide } from "../base/process-wide.ts"
import { sessionState } from "../base/session-state.ts"

const MAX_REMEMBERED_WRITES = 5000

type Write = { sessionID: string; at: number }

/** The version of each file that a session last saw, and the writes it has begun. */
const viewOf = sessionState("file-versions", () => ({ seen: new Map<string, string>(), stale: new Set<string>() }))
const writes = processWide("file-writes", () => new Map<string, Write>())
const underWay = processWide("file-writes-under-way", () => new Map<string, string>())

export function versionOf(path: string): string {
  const stat = statSync(path, { bigint: true, throwIfNoEntry: false })
  return stat ? `${stat.mtimeNs} ${stat.size}` : "absent"
}

/** The latest write by any agent's file tool. */
export function lastWrite(path: string): Write | undefined {
  return writes.get(path)
}

export function noteRead(sessionID: string, paths: string[]): void {
  for (const path of paths) viewOf(sessionID).seen.set(path, versionOf(path))
}

export function noteWritten(sessionID: string, paths: string[]): void {
  noteRead(sessionID, paths)
  for (const path of paths) {
    underWay.delete(path)
    writes.delete(path)
    writes.set(path, { sessionID, at: Date.now() })
  }
  if (writes.size > MAX_REMEMBERED_WRITES) writes.delete(writes.keys().next().value as string)
}

/** Gives the first of `paths` that someone else changed since this session read it, or else reserves them all. */
export function beginWrite(sessionID: string, paths: string[], workingSince: number): string | undefined {
  const { seen } = viewOf(sessionID)
  const stale = paths.find((path) => {
    if ((underWay.get(path) ?? sessionID) !== sessionID) return true
    if (seen.has(path)) return seen.get(path) !== versionOf(path)
    const write = writes.get(path)
    return write !== undefined && write.sessionID !== sessionID && write.at >= workingSince
  })
  if (!stale) for (const path of paths) underWay.set(path, sessionID)
  return stale
}

/** A write that failed or was refused is never reported, so its reservation ends with the session's step. */
export function endWrites(sessionID: string): void {
  for (const [path, writer] of underWay) if (writer === sessionID) underWay.delete(path)
}

export function beforeShell(sessionID: string): void {
  const view = viewOf(sessionID)
  view.stale = new Set([...view.seen].filter(([path, version]) => version !== versionOf(path)).map(([path]) => path))
}

/** What changed while a session's own command ran, a formatter's work for one, is not another agent's change. */
export function afterShell(sessionID: string): void {
  const { seen, stale } = viewOf(sessionID)
  const own = (path: string): boolean => !stale.has(path) && (writes.get(path)?.sessionID ?? sessionID) === sessionID
  noteRead(sessionID, [...seen.keys()].filter(own))
}
