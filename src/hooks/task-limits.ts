import { isInside, realPathOf } from "../base/paths.ts"
import { admit } from "../engine/admission.ts"
import { ancestorsOf, depthRefusal } from "../engine/caller.ts"
import { beginWrite, endWrites, noteRead, noteWritten } from "../engine/file-versions.ts"
import { type LiveTask, lineage, taskOfSession } from "../engine/live.ts"
import type { Hook } from "./hook.ts"

/** Holds children to their budget, their slots, their depth and their own files. */
export const taskLimits: Hook = {
  name: "task-limits",
  essential: true,

  async request({ sessionID, model }) {
    endWrites(sessionID)
    const task = taskOfSession(sessionID)
    return (
      task &&
      admit(task, model.model).then(
        () => undefined,
        () => ({ refusal: "This task was stopped." }),
      )
    )
  },

  async beforeTool({ sessionID, tool, writes }, app) {
    if (tool === "task") {
      const refusal = depthRefusal(app, (await ancestorsOf(app.host, sessionID)).length)
      return refusal ? { refusal } : undefined
    }
    const task = taskOfSession(sessionID)
    if (!task || (tool !== "bash" && writes.length === 0)) return undefined
    // What a child's own children change is that child's work too.
    for (const owner of lineage(task)) await owner.beforeChange?.(tool === "bash" ? undefined : writes)
    const refusal = await writeRefusal(task, sessionID, writes)
    return refusal ? { refusal } : undefined
  },

  afterTool({ sessionID, reads, writes }) {
    if (writes.length > 0) noteWritten(sessionID, writes)
    if (taskOfSession(sessionID)) noteRead(sessionID, reads)
    return undefined
  },
}

async function writeRefusal(task: LiveTask, sessionID: string, paths: string[]): Promise<string | undefined> {
  const { workspace } = task.state
  if (workspace) {
    const real = await Promise.all(paths.map(realPathOf))
    const stray = real.find((path) => isInside(workspace.checkout, path) && !isInside(workspace.directory, path))
    return stray && `${stray} is in the user's checkout. Change the same file in your worktree, ${workspace.directory}.`
  }
  const stale = beginWrite(sessionID, paths, task)
  if (stale.length === 0) return undefined
  return `${stale.join(", ")} may have changed since you read it. Read it now, then make your change on top of what is there.`
}
