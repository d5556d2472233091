import { dataFolder } from "../base/paths.ts"

export function worktreesFolder(runID: string): string {
  return dataFolder("worktrees", runID)
}

export function snapshotFolder(runID: string): string {
  return dataFolder("snapshots", runID)
}
