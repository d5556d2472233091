import { claimRun, releaseRun } from "../../journal/ownership.ts"
import { appendEvent, listRuns } from "../../journal/runs.ts"
import { isWithUser } from "../../run/result.ts"
import type { Run, TaskState } from "../../run/state.ts"
import { commandsOf } from "../../run/task.ts"
import { topOf } from "../folders.ts"

const MAX_EARLIER_RUNS = 30

/** Notes in the checkout's earlier verdicts that this run has changed their files, or a file that their checks name. */
export function markOutdated(repository: string, run: Run): void {
  const arrived = (each: Run): TaskState[] => [...each.tasks.values()].filter((state) => isWithUser(each, state))
  const files = arrived(run).flatMap(({ changes }) => changes?.files ?? [])
  if (files.length === 0 || run.landing?.land === "branch") return
  const [changed, top] = [new Set(files), topOf(run, run.directory)]
  for (const earlier of listRuns(repository).take(MAX_EARLIER_RUNS)) {
    if (!earlier.gate || earlier.id === run.id || topOf(earlier, earlier.directory) !== top) continue
    const isTouched = ({ task, changes }: TaskState): boolean =>
      Boolean(changes?.files.some((file) => changed.has(file))) ||
      commandsOf(task).some((command) => command.split(/[\s"']+/).some((word) => changed.has(word)))
    const tasks = arrived(earlier).filter((state) => !state.outdatedBy && isTouched(state))
    if (tasks.length === 0 || !claimRun(earlier.id)) continue
    try {
      appendEvent(earlier, { type: "outdated", by: run.id, tasks: tasks.map(({ task }) => task.id) })
    } finally {
      releaseRun(earlier.id)
    }
  }
}
