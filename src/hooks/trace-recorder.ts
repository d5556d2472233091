import type { App } from "../app.ts"
import { messageOf } from "../base/errors.ts"
import { taskOfSession } from "../engine/live.ts"
import type { Moments } from "../host/moments.ts"
import { ancestry, recordingAt } from "../trace/switches.ts"
import { type Capture, tapResponse } from "../trace/tap.ts"
import type { Hook } from "./hook.ts"

/** Why each store last failed, until a record is saved there again. */
export const recordingFaults = new Map<string, string>()

export const traceRecorder: Hook = {
  name: "trace-recorder",
  exchange(moment, app) {
    if (moment.parentID) ancestry(moment.sessionID).parentID = moment.parentID
    const { on, folder } = recordingAt({ project: app.project, sessionID: moment.sessionID })
    if (on.length === 0) return undefined
    const { response, capture } = tapResponse(moment.response)
    void save(moment, capture, folder, app)
    return { response }
  },
}

async function save(moment: Moments["exchange"], capture: Capture, store: string, app: App): Promise<void> {
  const working = taskOfSession(moment.sessionID)
  const task = working && { run: working.live.run.id, id: working.state.task.id }
  try {
    const [{ recordExchange }, body] = await Promise.all([import("../trace/recorder.ts"), moment.request.body()])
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
