import { resolve } from "node:path"
import { storeFolder } from "../base/paths.ts"
import type { Run } from "../run/state.ts"

/** Holds an isolated task's work, and all else that is kept for it. */
export function taskFolder({ id }: Pick<Run, "id">, task: string): string {
  return storeFolder(id, "tasks", safeName(task))
}

/** The top of the checkout or workspace in which `directory` is the run's folder. */
export function topOf({ folder = "" }: Pick<Run, "folder">, directory: string): string {
  return resolve(directory, folder.replace(/[^/]+/g, ".."))
}

/** Fit for a branch and a folder on any system. The hash keeps ids that differ only in dropped characters apart. */
export function safeName(id: string): string {
  if (/^[a-z0-9][a-z0-9_-]{0,39}$/.test(id)) return id
  const readable =
    id
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join("-")
      .slice(0, 30) ?? "task"
  return `${readable}-${Bun.hash.crc32(id).toString(36)}`
}
