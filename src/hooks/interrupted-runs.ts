import interruptedText from "../../rules/tasks/interrupted.md" with { type: "text" }
import { messageOf } from "../base/errors.ts"
import { sessionState } from "../base/session-state.ts"
import { fill } from "../base/template.ts"
import { isResumable } from "../engine/control.ts"
import { taskOfSession } from "../engine/live.ts"
import { cleanUpAfter, interruptedRuns, removeOldFolders } from "../engine/recovery.ts"
import { runLine } from "../engine/report/summary.ts"
import type { StoredRun } from "../journal/runs.ts"
import type { Hook } from "./hook.ts"

const told = new Set<string>()
const turnOf = sessionState(() => ({ startedHere: false }))

/** Tells the user of runs that a crash cut short, and spends nothing on them until asked. */
export const interruptedRunsHook: Hook = {
  name: "interrupted-runs",
  essential: true,

  async message({ sessionID, isRoot, fromUser, notes }, app) {
    turnOf(sessionID).startedHere = true
    if (!isRoot || !fromUser) return undefined
    const fresh = interruptedRuns(app.project.repository).filter((run) => !told.has(`${run.id} ${run.updatedAt}`))
    for (const run of fresh) told.add(`${run.id} ${run.updatedAt}`)
    const warn = (error: unknown): void => app.host.log("warn", `Could not clean up: ${messageOf(error)}`)
    for (const run of fresh) await cleanUpAfter(run).catch(warn)
    if (!told.has("snapshots")) void removeOldFolders(app.project.repository).catch(warn)
    told.add("snapshots")

    const runs = fresh
      .filter((run) => !run.parent && isResumable(run))
      .map(runLine)
      .join("\n")
    if (!runs) return undefined
    void app.host.show(
      sessionID,
      `${runs}\nSay "resume" to finish it, or type /stop with its id to drop it.`,
      "warning",
    )
    return { notes: [...notes, fill(interruptedText, { runs })] }
  },

  // When OpenCode 2 starts, it carries on by itself with the turns that were cut short.
  request({ sessionID }, app) {
    if (turnOf(sessionID).startedHere || taskOfSession(sessionID)) return undefined
    const run = interruptedRuns(app.project.repository).find((candidate) => involves(candidate, sessionID))
    turnOf(sessionID).startedHere = !run
    return run && { refusal: `${run.id} was interrupted. Say "resume" to finish it.` }
  },
}

function involves(run: StoredRun, sessionID: string): boolean {
  return run.sessionID === sessionID || run.tasks.values().some((state) => state.sessionID === sessionID)
}
