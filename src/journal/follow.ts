import type { Stamped } from "../run/events.ts"
import { applyEvent, newRun } from "../run/fold.ts"
import type { Run } from "../run/state.ts"
import { rows } from "./database.ts"
import { isAlive, type Owner } from "./ownership.ts"
import { asLastSeen, latestSequence, type RunRow, type StoredRun, stored } from "./runs.ts"

export type FollowedRun = { run: Run; isRunning: boolean }

type Fold = { run?: Run; sequence: number }

/**
 * For a reader that asks again and again. The function gives the repository's runs that are open or have ended since
 * this call, oldest first, and reads each event only once.
 */
export function followRuns(repository: string): () => FollowedRun[] {
  const since = Date.now()
  let folds = new Map<string, Fold>()
  let seen = 0

  return () => {
    const latest = latestSequence()
    const sql = "SELECT * FROM runs WHERE repository = ?1 AND coalesce(ended, ?2) >= ?2 ORDER BY created, rowid"
    const runs = rows<Owner & { id: string }>(sql, repository, since)
    if (latest !== seen) folds = new Map(runs.map(({ id }) => [id, catchUp(id, folds.get(id))]))
    seen = latest
    return runs.flatMap((row) => {
      const run = folds.get(row.id)?.run
      if (!run) return []
      const isOpen = run.endedAt === undefined
      const isRunning = isOpen && isOwned(row)
      return [{ run: isOpen && !isRunning ? asLastSeen(run, row) : run, isRunning }]
    })
  }
}

/** The same for one run, which the function gives as it is now. */
export function followRun(id: string): () => StoredRun | undefined {
  const fold: Fold = { sequence: 0 }
  return () => {
    const [row] = rows<RunRow>("SELECT * FROM runs WHERE id = ?", id)
    const { run } = catchUp(id, fold)
    return row && run && stored(run, row)
  }
}

function catchUp(id: string, fold: Fold = { sequence: 0 }): Fold {
  const sql = "SELECT seq, at, body FROM events WHERE run = ? AND seq > ? ORDER BY seq"
  for (const { seq, at, body } of rows<{ seq: number; at: number; body: string }>(sql, id, fold.sequence)) {
    const event: Stamped = { ...JSON.parse(body), at }
    if (event.type === "created") fold.run = newRun(id, event.plan, at)
    else if (fold.run) applyEvent(fold.run, event)
    fold.sequence = seq
  }
  return fold
}

/** On OpenCode 1 the owner is another thread of the reader's process, which `isAlive` takes for a reused id. */
function isOwned(owner: Owner): boolean {
  return isAlive(owner) || (owner.pid === process.pid && (owner.heartbeat ?? 0) >= performance.timeOrigin)
}
