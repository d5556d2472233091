import finishedText from "../../../rules/tasks/finished.md" with { type: "text" }
import { messageOf } from "../../base/errors.ts"
import { fill } from "../../base/template.ts"
import { isAbandoned, type LiveRun } from "../live.ts"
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

/** One message will bring the results. Under `opencode run` that is left to `collectPending`. */
export function reportLater(live: LiveRun): void {
  const { host } = live.app
  unreported.add(live)
  if (host.headless) return
  live.done
    .then(async () => {
      if (!unreported.has(live)) return
      const report = await collect(live)
      if (isAbandoned(live)) return
      // After the user stopped a run, a model turn about it is the last thing they want.
      if (live.run.cancelled)
        await host.show(live.run.sessionID, `${live.run.id} was stopped: ${progressLine(live.run)}`)
      else await host.send(live.run.sessionID, fill(finishedText, { report }))
    })
    .catch((error) => host.log("error", `Could not send the results of ${live.run.id}: ${messageOf(error)}`))
}

/** Waits for all of a session's background runs, and gives the message that brings their results. */
export async function collectPending(sessionID: string): Promise<string | undefined> {
  const pending = [...unreported].filter((live) => live.run.sessionID === sessionID)
  if (pending.length === 0) return undefined
  return fill(finishedText, { report: (await Promise.all(pending.map(collect))).join("\n\n") })
}
