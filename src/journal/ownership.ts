import { codeOf } from "../base/errors.ts"
import { journal } from "./database.ts"

/** A process id can be reused, so an owner that has not shown life for this long counts as gone. */
const ABANDONED_AFTER_MS = 5 * 60_000

/** The same for every version of the plugin in this process, and not for a later process with its id. */
const self = `${process.pid} ${performance.timeOrigin}`

export type Owner = { owner: string | null; pid: number | null; heartbeat: number | null }

export function isAlive({ owner, pid, heartbeat }: Owner): boolean {
  if (owner === self) return true
  if (!pid || pid === process.pid || Date.now() - (heartbeat ?? 0) > ABANDONED_AFTER_MS) return false
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return codeOf(error) === "EPERM"
  }
}

/** Makes this process the only one that may work on the run. False when a live process has it, this one included. */
export function claimRun(id: string): boolean {
  const { db } = journal()
  const claim = (): boolean => {
    const current = db.query<Owner, [string]>("SELECT owner, pid, heartbeat FROM runs WHERE id = ?").get(id)
    if (!current || isAlive(current)) return false
    db.query("UPDATE runs SET owner = ?, pid = ?, heartbeat = ? WHERE id = ?").run(self, process.pid, Date.now(), id)
    return true
  }
  return db.transaction(claim).immediate()
}

/** False when another process took the run over while this one was frozen. */
export function renewClaim(id: string): boolean {
  const { db } = journal()
  db.query("UPDATE runs SET heartbeat = ? WHERE id = ? AND owner = ?").run(Date.now(), id, self)
  return !db.query("SELECT 1 FROM runs WHERE id = ? AND owner IS NOT ?").get(id, self)
}

export function releaseRun(id: string): void {
  journal().db.query("UPDATE runs SET owner = NULL, pid = NULL WHERE id = ? AND owner = ?").run(id, self)
}
