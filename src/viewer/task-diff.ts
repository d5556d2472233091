import { existsSync } from "node:fs"
import { headOf } from "../base/clip.ts"
import { currentRef, tryGit } from "../git/git.ts"
import type { StoredRun } from "../journal/runs.ts"
import type { TaskState } from "../run/state.ts"

const MAX_PATCH = 500_000

/** `cut` says that the patch is only the start. */
export type TaskDiff = { patch: string; cut: boolean; source: "landed" | "branch" | "worktree" | "journal" }

/** From git while git still has it; otherwise what the journal kept. */
export async function taskDiff(run: StoredRun, { outcome, workspace }: TaskState): Promise<TaskDiff> {
  const { landed, keptBranch, diff = "" } = outcome?.changes ?? {}
  const sources: [TaskDiff["source"], string, string, string[]][] = []
  const checkout = workspace?.checkout ?? run.directory
  if (landed) sources.push(["landed", checkout, "diff-tree", [landed.from, landed.to]])
  if (workspace?.directory && !outcome && (await holds(workspace.directory, workspace.branch)))
    sources.push(["worktree", workspace.directory, "diff-index", [workspace.base]])
  if (workspace && (keptBranch || !outcome))
    sources.push(["branch", checkout, "diff-tree", [workspace.base, workspace.branch]])

  for (const [source, directory, command, revisions] of sources) {
    if (!existsSync(directory)) continue
    const args = [command, "--patch", "--find-renames", "--end-of-options", ...revisions, "--"]
    const { ok, stdout } = await tryGit(directory, args, { timeoutMs: 10_000 })
    if (ok) return { patch: headOf(stdout, MAX_PATCH), cut: stdout.length > MAX_PATCH, source }
  }
  return { patch: diff, cut: false, source: "journal" }
}

/** Workspaces are reused, so the folder that a task last had may be another's. */
async function holds(directory: string, branch: string): Promise<boolean> {
  return existsSync(directory) && (await currentRef(directory)) === `refs/heads/${branch}`
}
