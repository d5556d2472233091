import type { CheckResult } from "../../run/events.ts"
import type { Changes } from "../../run/task.ts"

/** Where a child works: the user's own checkout, or a workspace. The task loop is the same for both. */
export type Site = {
  directory: string
  /** The repository's latest commit subjects, where the work will be a commit that needs one. */
  subjects?: string[]
  beforeTurn?(): Promise<void>
  /** Called before each of the child's model requests. */
  beforeStep?(): void
  /** Called before a tool reads these absolute paths. */
  beforeRead?(paths: string[]): Promise<void>
  /** Called before a child uses a tool that may change files, with the paths that it names or its shell command. */
  beforeChange(paths: string[], command?: string): Promise<void>
  /** Called when a file tool has written these paths or, with none, when all the tools of a step have ended. */
  afterChange?(paths?: string[]): Promise<void>
  /** The tree that the work began on, where git has one. */
  start(): string | undefined
  /** Called when the child has answered. Gives what it must mend before the checks can run. */
  collect?(): Promise<CheckResult | undefined>
  /** Brings what is installed and built in line with the work. Gives what failed. */
  beforeChecks?(): Promise<CheckResult | undefined>
  /** What may explain a failed command, such as a build that failed before it. */
  hints?(): string[]
  /** Called when the checks have run, to remove what they left behind. */
  tidy?(): Promise<void>
  /** Equal for equal content. */
  fingerprint(): Promise<string>
  changes(): Promise<Changes>
}

/** How one kind of task runs. `changes` is called once `work` has ended, even if it failed. */
export type Life = Partial<Disposable> & { work(): Promise<void>; changes(): Promise<Changes | undefined> }

/** The checkout, for an agent that may not edit. It costs no git command. */
export function readingSite(directory: string): Site {
  return {
    directory,
    start: () => undefined,
    beforeChange: async () => {},
    fingerprint: async () => "",
    changes: async () => ({ files: [], alteredTests: [] }),
  }
}
