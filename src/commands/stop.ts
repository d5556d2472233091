import { cancel, findRun } from "../engine/control.ts"
import { cancelRun, liveRuns } from "../engine/live.ts"
import { rememberTodos } from "../prompt/todos.ts"
import { cancelParking, waitingWork } from "../routing/parking.ts"
import type { Command } from "./command.ts"

export const stopCommand: Command = {
  name: "stop",
  description: "Stop all agents and loops, or one run: /stop [id]",
  async run(id, sessionID, { project, host }) {
    if (id) {
      const run = findRun(project, id)
      if (!run.endedAt) rememberTodos(run.sessionID, [])
      return { show: await cancel(run) }
    }
    const running = liveRuns().filter(({ app }) => app.project.repository === project.repository)
    // The sessions go first, or their models would get the cancelled results and carry on.
    const sessions = new Set([sessionID, ...running.filter((live) => !live.parent).map(({ run }) => run.sessionID)])
    await Promise.allSettled([...sessions].map((session) => host.abort(session)))
    for (const session of sessions) rememberTodos(session, [])
    for (const live of running) cancelRun(live, "stopped by the user")
    const parked = waitingWork().filter(({ directory }) => directory === project.directory)
    for (const work of parked) cancelParking(work.sessionID)

    const stopped = [...running.map(({ run }) => run.id), ...parked.map(({ runID }) => runID ?? "a parked turn")]
    if (stopped.length === 0) return { show: "No agents were running." }
    return { show: `Stopped ${[...new Set(stopped)].join(", ")}. Say "resume" to carry on.` }
  },
}
