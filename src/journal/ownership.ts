import { atomically, isWaitingForDisk, journal, rows, write } from "./database.ts"
import { isPresent, showPresence } from "./presence.ts"

/** A process can freeze, and its id can be reused, so an owner that has not shown life for this long counts as gone. */
const ABANDONED_AFTER_MS = 5 * 60_000

/** The same for every version of the plugin in this process, and not for a later process with its id. */
export const self = `${process.pid} ${performance.timeOrigin}`

export type Owner = { owner: string | null; pid: number | null; heartbeat: number | null }

export function isAlive({ owner, pid, heartbeat }: Owner): boolean {
  if (owner === self) return true
  // While the journal is in memory, other processes' heartbeats do not reach it.
  const isSilent = Date.now() - (heartbeat ?? 0) > ABANDONED_AFTER_MS && !isWaitingForDisk()
  return pid !== null && !isSilent && isPresent(owner, pid)
}

/** Gives this process's name for storing, once others can tell by it that the process lives. */
export function asOwner(): string {
  showPresence(self)
  return self
}

/** Makes this process the only one that may work on the run. False when a live process has it, this one included. */
export function claimRun(id: string): boolean {
  return atomically(() => {
    const [current] = rows<Owner>("SELECT owner, pid, heartbeat FROM runs WHERE id = ?", id)
    if (!current || isAlive(current)) return false
    // A claim that other processes cannot see keeps none of them out.
    if (isWaitingForDisk()) throw new Error(journal().problem)
    noteCutOff(id, current.owner)
    write("UPDATE runs SET owner = ?, pid = ?, heartbeat = ? WHERE id = ?", asOwner(), process.pid, Date.now(), id)
    return true
  })
}

/** False when another process took the run over while this one was frozen. */
export function renewClaim(id: string): boolean {
  write("UPDATE runs SET heartbeat = ? WHERE id = ? AND owner = ?", Date.now(), id, self)
  return !isTakenOver(id)
}

export function isTakenOver(id: string): boolean {
  return rows("SELECT 1 FROM runs WHERE id = ? AND owner IS NOT ?", id, self).length > 0
}

/** The next claim overwrites the heartbeat, which alone says until when this owner worked. */
export function noteCutOff(id: string, owner: string | null): void {
  write(
    `INSERT INTO events (run, at, type, body) SELECT id, coalesce(heartbeat, created), 'cut-off', ?
     FROM runs WHERE id = ? AND owner = ? AND ended IS NULL`,
    ...[JSON.stringify({ type: "cut-off" }), id, owner],
  )
}

export function releaseRun(id: string): void {
  write("UPDATE runs SET owner = NULL, pid = NULL WHERE id = ? AND owner = ?", id, self)
}
