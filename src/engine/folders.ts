import { existsSync } from "node:fs"
import { dirname, join } from "node:path"
import { dataFolder } from "../base/paths.ts"

export function worktreesFolder(runID: string): string {
  return dataFolder("worktrees", runID)
}

export function snapshotFolder(runID: string): string {
  return dataFolder("snapshots", runID)
}

/** The top of the git checkout or worktree that holds this folder. */
export function checkoutOf(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder
  return dirname(folder) === folder ? undefined : checkoutOf(dirname(folder))
}
