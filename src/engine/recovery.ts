// Every start of the host loads this file, so git and the workspaces are imported only when there is work for them.
import { existsSync } from "node:fs"
import { allWorkspacesFolders, storeFolder } from "../base/paths.ts"
import { claimRun, releaseRun } from "../journal/ownership.ts"
import { openRuns, readRun, type StoredRun } from "../journal/runs.ts"
import type { Run } from "../run/state.ts"

export function interruptedRuns(repository: string): StoredRun[] {
  return openRuns(repository, "interrupted").filter((run) => run.endedAt === undefined)
}

/** Ends a dead process's commands and its move of the user's files, and saves the work in its workspaces for a resume. */
export async function cleanUpAfter({ id }: Pick<Run, "id">, { giveUp = false } = {}): Promise<void> {
  if (!claimRun(id)) return
  try {
    const run = readRun(id) as Run
    await recoverMovesOf(run)
    if (run.endedAt === undefined) await (await import("./interrupted.ts")).cleanUpInterrupted(run, giveUp)
  } finally {
    releaseRun(id)
  }
}

/** For a run that this process has claimed. */
export async function recoverMovesOf(run: Run): Promise<void> {
  if (existsSync(storeFolder(run.id, "moves"))) await (await import("./landing/moves.ts")).recoverMoves(run)
}

/** Frees old store folders and workspaces, of every project. It also ends any move here that a kill cut short. */
export async function removeOldFolders(repository: string): Promise<void> {
  const { trimStore, runsMidMove } = await import("./retention.ts")
  for (const id of await runsMidMove()) if (readRun(id)?.repository === repository) await cleanUpAfter({ id })
  await trimStore()
  if (!allWorkspacesFolders().some(existsSync)) return
  const { trimPool } = await import("../workspace/idle.ts")
  const { allPools } = await import("../workspace/pool.ts")
  for (const pool of await allPools()) await trimPool(pool, Infinity)
}
