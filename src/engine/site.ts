import type { CheckResult } from "../journal/events.ts"
import type { Changes } from "../journal/task.ts"

/** Where a task works: the user's own checkout, or a worktree. The task loop is the same for both. */
export type Site = {
  directory: string
  /** True when an earlier process already delivered the work. */
  delivered?: boolean
  /** Called when the child has answered. Gives what it must mend before the checks can run. */
  collect(): Promise<CheckResult | undefined>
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
