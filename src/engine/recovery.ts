import { readdir, rm, stat } from "node:fs/promises"
import { join } from "node:path"
import { dataFolder } from "../base/paths.ts"
import { claimRun, releaseRun } from "../journal/ownership.ts"
import { appendEvent, KEEP_DAYS, openRuns, type StoredRun } from "../journal/runs.ts"
import { branchOnly } from "../journal/task.ts"
import { dismantle } from "./workspace.ts"

export function interruptedRuns(repository: string): StoredRun[] {
  return openRuns(repository).filter((run) => run.status === "interrupted")
}

/** Removes the worktrees that a dead process left. Their work moves to their branches, where a resume finds it. */
export async function cleanUpAfter(run: StoredRun, { giveUp = false } = {}): Promise<void> {
  if (!claimRun(run.id)) return
  try {
    for (const [task, state] of run.tasks) {
      if (state.outcome) continue
      const kept = state.workspace && (await dismantle(state.workspace, state))
      if (!giveUp) continue
      const changes = kept ? branchOnly(state.workspace?.branch) : undefined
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

/** An unfinished run keeps its snapshots for a resume, and they go when the run itself would. */
export async function removeOldSnapshots(): Promise<void> {
  const folder = dataFolder("snapshots")
  for (const name of await readdir(folder).catch(() => [])) {
    const age = Date.now() - (await stat(join(folder, name))).mtimeMs
    if (age > KEEP_DAYS * 86_400_000) await rm(join(folder, name), { recursive: true, force: true })
  }
}
