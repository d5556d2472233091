import finishedText from "../../../rules/tasks/finished.md" with { type: "text" }
import { messageOf } from "../../base/errors.ts"
import { fill } from "../../base/template.ts"
import { isAbandoned, type LiveRun } from "../live.ts"
import { noteWanted, unlessUserWrites } from "../speaking.ts"
import { reportOf } from "./report.ts"
import { progressLine } from "./summary.ts"

/** Background runs whose results nobody has been given yet. */
const unreported = new Set<LiveRun>()

/** Waits for a run and takes its results, so that no message brings them a second time. */
export async function collect(live: LiveRun): Promise<string> {
  unreported.delete(live)
  await live.done
  return reportOf(live.run, live.app.config())
}

/** For a session that will read its run's results itself. `reportLater` gives the run back. */
export function takeOver(runID: string, sessionID: string): LiveRun | undefined {
  const live = unreported.values().find(({ run }) => run.id === runID && run.sessionID === sessionID)
  if (live) unreported.delete(live)
  return live
}

/** The message that asked for the run was taken back. */
export function dropResults(runID: string): void {
  for (const live of unreported) if (live.run.id === runID) unreported.delete(live)
}

/** One message will bring the results. Where that would come too late, or end the user's /redo, `collectPending` does. */
export function reportLater(live: LiveRun): void {
  const { host } = live.app
  unreported.add(live)
  live.done
    .then(async () => {
      const { sessionID } = live.run
      const { canRedo } = isAbandoned(live) ? {} : await host.session(sessionID)
      if (host.headless || canRedo || !unreported.has(live)) return
      const report = await collect(live)
      if (isAbandoned(live)) return
      // After the user stopped a run, a model turn about it is the last thing they want.
      if (live.run.cancelled) await host.show(sessionID, `${live.run.id} was stopped: ${progressLine(live.run)}`)
      else await host.send(sessionID, fill(finishedText, { report }))
    })
    .catch((error) => host.log("error", `Could not send the results of ${live.run.id}: ${messageOf(error)}`))
}

/** Gives the message that brings the results of a session's background runs: of those that have ended, unless it `waits`. */
export async function collectPending(sessionID: string, waits: boolean): Promise<string | undefined> {
  const pending = (): LiveRun[] => [...unreported].filter(({ run }) => run.sessionID === sessionID)
  if (waits) for (const live of pending()) noteWanted(live)
  if (waits && !(await unlessUserWrites(sessionID, Promise.all(pending().map(({ done }) => done))))) return undefined
  const ended = pending().filter(({ run }) => waits || (run.endedAt !== undefined && !run.cancelled))
  if (ended.length === 0) return undefined
  return fill(finishedText, { report: (await Promise.all(ended.map(collect))).join("\n\n") })
}
