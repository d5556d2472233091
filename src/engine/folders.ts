import { dataFolder } from "../base/paths.ts"

export function snapshotFolder(runID: string): string {
  return dataFolder("snapshots", runID)
}

/** Holds copies of the user's uncommitted files while isolated children work. */
export function watchFolder(runID: string): string {
  return snapshotFolder(`${runID}-watch`)
}

/** Holds what tasks changed in the shared checkout, for as long as the run is kept. */
export function editsFolder(runID: string): string {
  return snapshotFolder(`${runID}-edits`)
}
