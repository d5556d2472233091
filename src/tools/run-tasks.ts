import leftRunningText from "../../rules/tasks/left-running.md" with { type: "text" }
import type { App } from "../app.ts"
import { formatDuration } from "../base/format.ts"
import { fill } from "../base/template.ts"
import { cancelRun, type LiveRun, turnOf } from "../engine/live.ts"
import { collect, reportLater } from "../engine/report/background.ts"
import { progressLine, runOutline } from "../engine/report/summary.ts"
import { noteLeftRunning, noteWanted, unlessUserWrites } from "../engine/speaking.ts"
import { type RunRequest, startRun } from "../engine/start.ts"
import { standAside } from "../engine/task/admission.ts"
import type { ToolCall } from "../host/port.ts"
import { readRun, type StoredRun } from "../journal/runs.ts"
import type { Run } from "../run/state.ts"

const PROGRESS_MS = 1000

type Request = RunRequest & { background?: boolean; started?(run: Run): void }

/** What every tool that starts work does. */
export async function runTasks(request: Request, call: ToolCall, app: App): Promise<string> {
  const live = await startRun(app, request, call)
  request.started?.(live.run)
  // A child's turn would end before its results came.
  if (!request.background || live.run.depth > 1) return attend(live, call)
  noteWanted(live)
  reportLater(live)
  const started = `Run ${live.run.id} is working in the background. A message will bring its results; do not poll for them.`
  return [started, live.run.uncommittedNote].filter(Boolean).join("\n")
}

/**
 * Waits for a run on behalf of a tool call: shows its progress there, and stops it when the call is aborted. A host
 * passes the user's message on only once the call has returned, so that leaves the run to go on in the background.
 */
export async function attend(live: LiveRun, call: ToolCall): Promise<string> {
  const turn = live.parent && turnOf(live.parent)
  if (live.parent) standAside(live.parent)
  const signal = AbortSignal.any([call.signal, ...(turn ? [turn.signal] : [])])
  const cancel = (): void => cancelRun(live, "the call was aborted")
  if (signal.aborted) cancel()
  signal.addEventListener("abort", cancel)

  const since = Date.now()
  const timer = setInterval(() => {
    const held = live.run.tasks.values().find((state) => state.heldBy)
    const parts = [progressLine(live.run), formatDuration(Date.now() - since)]
    call.progress([...parts, ...(held ? [`${held.task.id}: ${held.heldBy}`] : [])].join(" · "))
  }, PROGRESS_MS)
  try {
    noteWanted(live)
    if (await unlessUserWrites(call.sessionID, live.done)) return await collect(live)
    noteLeftRunning(live)
    reportLater(live)
    return fill(leftRunningText, { outline: runOutline(readRun(live.run.id) as StoredRun) })
  } finally {
    clearInterval(timer)
    signal.removeEventListener("abort", cancel)
  }
}
