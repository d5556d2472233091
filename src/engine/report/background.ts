import finishedText from "../../../rules/tasks/finished.md" with { type: "text" }
import { messageOf } from "../../base/errors.ts"
import { fill } from "../../base/template.ts"
import type { LiveRun } from "../live.ts"
import { reportOf } from "./report.ts"
import { progressLine } from "./summary.ts"

/** Background runs whose results nobody has been given yet. */
const undelivered = new Set<LiveRun>()

/** Waits for a run and takes its results, so that no message brings them a second time. */
export async function collect(live: LiveRun): Promise<string> {
  undelivered.delete(live)
  await live.done
  return reportOf(live.run, live.app.config())
}

/** For a session that will read its run's results itself. `deliverLater` gives the run back. */
export function takeOver(runID: string, sessionID: string): LiveRun | undefined {
  const live = undelivered.values().find(({ run }) => run.id === runID && run.sessionID === sessionID)
  if (live) undelivered.delete(live)
  return live
}

/** One message will bring the results. Under `opencode run` that is left to `collectPending`. */
export function deliverLater(live: LiveRun): void {
  const { host } = live.app
  undelivered.add(live)
  if (host.headless) return
  live.done
    .then(async () => {
      if (!undelivered.has(live)) return
      const report = await collect(live)
      if (live.abandoned) return
      // After the user stopped a run, a model turn about it is the last thing they want.
      if (live.cancelled) await host.show(live.run.sessionID, `${live.run.id} was stopped: ${progressLine(live.run)}`)
      else await host.send(live.run.sessionID, fill(finishedText, { report }))
    })
    .catch((error) => host.log("error", `Could not deliver the results of ${live.run.id}: ${messageOf(error)}`))
}

/** Waits for all of a session's background runs, and gives the message that brings their results. */
export async function collectPending(sessionID: string): Promise<string | undefined> {
  const pending = [...undelivered].filter((live) => live.run.sessionID === sessionID)
  if (pending.length === 0) return undefined
  return fill(finishedText, { report: (await Promise.all(pending.map(collect))).join("\n\n") })
}
