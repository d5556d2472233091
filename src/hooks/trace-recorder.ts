import type { App } from "../app.ts"
import { messageOf } from "../base/errors.ts"
import { sessionState } from "../base/session-state.ts"
import { taskOfSession } from "../engine/live.ts"
import { cached } from "../host/cached.ts"
import type { Moments } from "../host/moments.ts"
import { audienceOf } from "../routing/assignment.ts"
import { ancestry, recordingAt } from "../trace/switches.ts"
import { type Capture, tapResponse } from "../trace/tap.ts"
import type { Hook } from "./hook.ts"

/** Imports that overlap resolve in any order, and a session's first requests must be numbered in theirs. */
const loadRecorder = cached(() => import("../trace/recorder.ts"))

/** Why each store last failed, until a record is saved there again. */
export const recordingFaults = new Map<string, string>()

/** `awaited` is the model of a request whose response has not been seen. `reason` is why the session has no trace. */
export const blindSpot = sessionState<{ awaited?: string; reason?: string }>(() => ({}))

export const traceRecorder: Hook = {
  name: "trace-recorder",
  request({ sessionID, model }) {
    blindSpot(sessionID).awaited = model.model
    return undefined
  },
  beforeTool: noteAnswer,
  idle: noteAnswer,
  exchange(moment, app) {
    if (moment.purpose === "agent")
      Object.assign(blindSpot(moment.sessionID), { awaited: undefined, reason: undefined })
    if (moment.parentID) ancestry(moment.sessionID).parentID = moment.parentID
    const { on, folder } = recordingAt({ project: app.project, sessionID: moment.sessionID })
    if (on.length === 0) return undefined
    const { response, capture } = tapResponse(moment.response)
    void save(moment, capture, folder, app)
    return { response }
  },
  unanswered(moment, app) {
    const { on, folder } = recordingAt({ project: app.project, sessionID: moment.sessionID })
    if (on.length === 0) return undefined
    if (moment.purpose === "agent") blindSpot(moment.sessionID).awaited = undefined
    const [at, { error }] = [Date.now(), moment]
    const ended = Promise.resolve({ at, error, cancelled: error === undefined || undefined })
    void save(
      { ...moment, response: Response.error() },
      { respondedAt: at, chunks: [], truncated: false, ended },
      folder,
      app,
    )
    return undefined
  },
}

/** A model has answered. If no response was seen, it came by a way that the host does not show to plugins. */
function noteAnswer({ sessionID }: { sessionID: string }, app: App): undefined {
  const spot = blindSpot(sessionID)
  if (!spot.awaited || spot.reason || recordingAt({ project: app.project, sessionID }).on.length === 0) return
  spot.reason = `Requests to ${spot.awaited} are not traced and cannot fail over: OpenCode sends them by a way that plugins cannot see, such as OpenCode 1's experimental WebSockets.`
  void app.host.show(audienceOf(sessionID), spot.reason, "warning")
}

async function save(moment: Moments["exchange"], capture: Capture, store: string, app: App): Promise<void> {
  const working = taskOfSession(moment.sessionID)
  const task = working && { run: working.live.run.id, id: working.state.task.id }
  try {
    const [{ recordExchange }, body] = await Promise.all([loadRecorder(), moment.request.body()])
    await recordExchange(moment, body, capture, {
      store,
      project: app.project.root,
      task,
      retention: app.config().trace,
    })
    recordingFaults.delete(store)
  } catch (error) {
    const text = `Traces cannot be saved in ${store}: ${messageOf(error)}. The chat is not affected.`
    app.host.log("warn", text)
    if (!recordingFaults.has(store)) void app.host.show(moment.parentID ?? moment.sessionID, text, "warning")
    recordingFaults.set(store, messageOf(error))
  }
}
