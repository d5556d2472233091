import type { RunView } from "../../run-view.ts"
import { api, send } from "../client.ts"
import { attempt, confirmed } from "../dialogs.tsx"

export function cancelRun(run: RunView): Promise<void> {
  return attempt(async () => {
    if (!(await confirmed("Cancel this run?", "Every task that has not ended is stopped.", "Cancel run")))
      return undefined
    await send(api`/runs/${run.id}/cancel`, { method: "POST" })
    return "Asked the run to stop."
  })
}

export function cancelTask(run: RunView, task: string): Promise<void> {
  return attempt(async () => {
    const detail = "Its agent is stopped, and tasks that need it are skipped. The others go on."
    if (!(await confirmed(`Cancel ${task}?`, detail, "Cancel task"))) return undefined
    await send(api`/runs/${run.id}/tasks/${task}/cancel`, { method: "POST" })
    return `Asked ${task} to stop.`
  })
}
