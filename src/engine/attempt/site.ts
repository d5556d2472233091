import type { CheckResult } from "../../run/events.ts"
import type { Changes } from "../../run/task.ts"

/** Where a task works: the user's own checkout, or a workspace. The task loop is the same for both. */
export type Site = {
  directory: string
  beforeTurn?(): Promise<void>
  /** Called when the tools of one of the child's steps have ended. */
  afterStep?(): Promise<void>
  /** Called when the child has answered. Gives what it must mend before the checks can run. */
  collect(): Promise<CheckResult | undefined>
  /** Brings what is installed and built in line with the work. Gives what failed. */
  beforeChecks?(): Promise<CheckResult | undefined>
  /** What may explain a failed command, such as a build that failed before it. */
  hints?(): string[]
  /** Called when the checks have run, to remove what they left behind. */
  tidy(): Promise<void>
  /** Brings the checked work to the user. Gives what the child must mend first. */
  deliver(): Promise<CheckResult | undefined>
  /** Equal for equal content. */
  fingerprint(): Promise<string>
  changes(): Promise<Changes>
  /** Cleans up, however the task ended, and says what it changed and where that is. */
  close(): Promise<Changes>
}
