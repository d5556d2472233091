import type { CheckResult } from "../../run/events.ts"
import type { Changes } from "../../run/task.ts"

/** Where a child works: the user's own checkout, or a workspace. The task loop is the same for both. */
export type Site = {
  directory: string
  /** The repository's latest commit subjects, where the work will be a commit that needs one. */
  subjects?: string[]
  beforeTurn?(): Promise<void>
  /** Called before a child uses a tool that may change files, with the paths that it names or its shell command. */
  beforeChange(paths: string[], command?: string): Promise<void>
  /** Called when the tools of one of the child's steps have ended. */
  afterStep?(): Promise<void>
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
