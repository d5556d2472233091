import { once } from "node:events"
import { sessionState } from "../../base/session-state.ts"
import { throttle } from "../throttle.ts"
import { type Instance, logFailure } from "./api.ts"
import { savePart } from "./parts.ts"
import { memoryOf } from "./sessions.ts"

type ProgressLine = { push(title: string): void; latest(): string; close(): Promise<void> }

/** The parts of the tool calls that are running, and who is waiting for one to appear, by call id. */
export const toolCalls = sessionState("v1-tool-calls", () => ({
  running: new Map<string, any>(),
  awaited: new Map<string, () => void>(),
}))

/**
 * A tool's own `metadata()` does nothing on this host, so the line is written into the call's part. Of a plugin's
 * tool the TUI shows only the plain arguments, so the line poses as one until the call ends.
 */
export function progressLine(
  { api, host }: Instance,
  sessionID: string,
  callID: string,
  signal: AbortSignal,
): ProgressLine {
  const { running, awaited } = toolCalls(sessionID)
  let title = ""
  let original: any
  let isClosed = false
  let saving = Promise.resolve()

  async function save(): Promise<void> {
    if (isClosed && !original) return
    original ??= running.get(callID)
    // A tool starts a moment before the host stores its part.
    if (!original) awaited.set(callID, schedule)
    if (!original || !running.has(callID) || signal.aborted) return
    const input = isClosed ? original.state.input : { progress: title, ...original.state.input }
    await savePart(api, { ...original, state: { ...original.state, title, input } })
  }
  function schedule(): void {
    saving = saving.then(save).catch(logFailure(host, "show progress"))
  }

  /** The host stores an aborted call with the arguments it had, and the line would go on saying "working". */
  async function clearAfterAbort(): Promise<void> {
    const { status, working } = memoryOf(sessionID)
    if (status !== "idle") await once(working.signal, "abort")
    const { parts } = await api("GET", `/session/${sessionID}/message/${original.messageID}`)
    const part = parts.find(({ id }: any) => id === original.id)
    if (part) await savePart(api, { ...part, state: { ...part.state, input: original.state.input } })
  }

  const line = throttle(schedule)
  return {
    push(latest) {
      title = latest
      line.push(latest)
    },
    latest: () => title,
    // A save that landed after the result would turn the call back into a running one.
    async close() {
      line.stop()
      isClosed = true
      if (original) schedule()
      await saving
      awaited.delete(callID)
      if (original && signal.aborted) clearAfterAbort().catch(logFailure(host, "clear progress"))
    },
  }
}
