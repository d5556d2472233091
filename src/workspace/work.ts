import type { IgnoredState } from "./environment/made.ts"
import type { Repository } from "./repository.ts"
import type { Workspace } from "./workspace.ts"

/** A task's work in a workspace. It is all that saving the work takes, so any process can do that after a crash. */
export type Work = Pick<Workspace, "checkout" | "directory" | "state" | "repositories" | "leaveOut"> & {
  version: 1
  /** The run's store. Work that an earlier release left has none, and is saved on `branch` in the user's repository. */
  store?: string
  branch: string
  /** The latest commit of the line that the work builds on. */
  base: string
  /** The commit that was last saved. */
  published: string
  /** The task's prompt, where the ignored files that it names or the child writes by name are work too. */
  asked?: string
  message: string
  keptFolder: string
  /** The ignored files as they were when the child last got the folder. */
  ignored: IgnoredState
  /** The files that the child wrote by name. */
  named: string[]
  /** True from the start of a child's turn until its work is saved. At other times, new files are a check's litter. */
  unsaved: boolean
  /** The kept folder that all the files are moving to, since git could not save them. */
  keptWholeAs?: string
}

export function topOf({ repositories }: Pick<Work, "repositories">): Repository {
  return repositories[0] as Repository
}
