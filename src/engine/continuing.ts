import { listRuns, openRuns } from "../journal/runs.ts"
import type { TaskBranch } from "../run/events.ts"
import { hasKeptWork, isApplied } from "../run/result.ts"
import type { Task } from "../run/task.ts"

/** Two tasks must never take turns in one session at once. Call it with no `await` between it and the start. */
export function refuseBusySessions(repository: string, sessionIDs: (string | undefined)[], ownRun?: string): void {
  if (!sessionIDs.some(Boolean)) return
  const running = openRuns(repository, "running").filter(({ id }) => id !== ownRun)
  const working = running.flatMap((run) => [...run.tasks.values()].filter((state) => !state.outcome))
  const taken = new Set(working.map((state) => state.sessionID ?? state.task.session))
  for (const sessionID of sessionIDs) {
    if (sessionID && taken.has(sessionID)) throw new Error(`Session ${sessionID} is in use by another task.`)
    taken.add(sessionID)
  }
}

/**
 * Prepares a task that continues a child's session. The child stays where it worked: in place, or in a workspace. If
 * its work never arrived, it gets that back, and the earlier checks still apply unless the new task brings its own.
 */
export function continuing(repository: string, task: Task): { task: Task; workspace?: TaskBranch; isHeld?: boolean } {
  if (!task.session) return { task }
  const states = listRuns(repository).flatMap((run) => run.tasks.values())
  const earlier = states.find(({ sessionID }) => sessionID === task.session)
  if (!earlier?.workspace) {
    if (task.isolate) throw new Error(`Session ${task.session} works in the checkout, so it cannot be isolated now.`)
    return { task: { ...task, inPlace: true } }
  }
  const isHeld = !earlier.outcome || (hasKeptWork(earlier) && !isApplied(earlier))
  const inherited = earlier.task.checks.filter(
    ({ kind }) => isHeld && (kind === "command" || kind === "review") && !task.checks.some((own) => own.kind === kind),
  )
  const isolate = task.isolate ?? (isHeld ? earlier.task.isolate : {})
  // Its folder alone, so that it need not move.
  const workspace = isHeld ? earlier.workspace : { ...earlier.workspace, base: undefined, keptFolder: undefined }
  return { task: { ...task, isolate, checks: [...task.checks, ...inherited] }, workspace, isHeld }
}
