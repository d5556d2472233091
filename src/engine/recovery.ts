import { existsSync } from "node:fs"
import { readdir, rm, stat } from "node:fs/promises"
import { join } from "node:path"
import { dataFolder, workspacesFolder } from "../base/paths.ts"
import { claimRun, releaseRun } from "../journal/ownership.ts"
import { appendEvent, KEEP_DAYS, openRuns, type StoredRun } from "../journal/runs.ts"

export function interruptedRuns(repository: string): StoredRun[] {
  return openRuns(repository).filter((run) => run.status === "interrupted")
}

/** Moves the work that a dead process left in workspaces to its tasks' branches, where a resume finds it. */
export async function cleanUpAfter(run: StoredRun, { giveUp = false } = {}): Promise<void> {
  if (!claimRun(run.id)) return
  try {
    const { closeBranch } = await import("./task-branch.ts")
    for (const [task, state] of run.tasks) {
      if (state.outcome) continue
      const changes = state.workspace && (await closeBranch(state))
      if (!giveUp) continue
      const outcome = {
        status: "cancelled",
        detail: "cancelled after an interruption",
        report: state.report,
        changes,
      } as const
      appendEvent(run.id, { type: "finished", task, outcome })
    }
    if (giveUp || run.parent) appendEvent(run.id, { type: "ended" })
  } finally {
    releaseRun(run.id)
  }
}

/** Those of every project, since the user may never open one of them again. */
export async function removeOldFolders(): Promise<void> {
  await removeOldSnapshots()
  if (!existsSync(workspacesFolder())) return
  const { allPools, trimPool } = await import("../workspace/idle.ts")
  for (const pool of await allPools()) await trimPool(pool, Infinity)
}

/** An unfinished run keeps its snapshots for a resume, and they go when the run itself would. */
async function removeOldSnapshots(): Promise<void> {
  const folder = dataFolder("snapshots")
  for (const name of await readdir(folder).catch(() => [])) {
    const age = Date.now() - (await stat(join(folder, name))).mtimeMs
    if (age > KEEP_DAYS * 86_400_000) await rm(join(folder, name), { recursive: true, force: true })
  }
}
