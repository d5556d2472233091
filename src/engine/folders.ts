import { join } from "node:path"
import { dataFolder } from "../base/paths.ts"
import type { Run } from "../run/state.ts"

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

/** The top of the checkout or workspace in which `directory` is the run's folder. */
export function topOf({ folder = "" }: Run, directory: string): string {
  return join(directory, folder.replace(/[^/]+/g, ".."))
}
