import { sessionState } from "../../base/session-state.ts"
import { throttle } from "../throttle.ts"
import { type Instance, logFailure } from "./api.ts"
import { savePart } from "./parts.ts"
import { memoryOf } from "./sessions.ts"

type ProgressLine = {
  push(title: string): void
  latest(): string
  /** Has the TUI's permission prompt show this command until `answer` settles. */
  showCommand(command: string, answer: Promise<void>): Promise<void>
  close(): Promise<void>
}

type Call = { sessionID: string; messageID: string; callID: string; abort: AbortSignal }

/** The parts of the tool calls that are running, and who is waiting for one to start or end, by call id. */
export const toolCalls = sessionState(() => ({
  running: new Map<string, any>(),
  awaited: new Map<string, () => void>(),
}))

/**
 * A tool's own `metadata()` does nothing on this host, so the line is written into the call's part. Of a plugin's
 * tool the TUI shows only the plain arguments, so the line poses as one until the call ends. So does a command that
 * awaits permission, because the prompt reads it from the arguments too.
 */
export function progressLine({ api, host }: Instance, call: Call, args: object): ProgressLine {
  const { sessionID, messageID, callID, abort: signal } = call
  const { running, awaited } = toolCalls(sessionID)
  /** Oldest first, as the TUI shows their prompts. */
  const commands: string[] = []
  let title = ""
  let original: any
  let isClosed = false
  let saving = Promise.resolve()

  function input(): object {
    const [command] = commands
    return { ...(title && !isClosed && { progress: title }), ...args, ...(command && { command }) }
  }
  function schedule(save: () => Promise<void>): void {
    saving = saving.then(save).catch(logFailure(host, "show progress"))
  }

  async function saveRunning(): Promise<void> {
    if (isClosed && !original) return
    original ??= running.get(callID)
    // A tool starts a moment before the host stores its part.
    if (!original) awaited.set(callID, update)
    if (!original || !running.has(callID) || signal.aborted) return
    await savePart(api, { ...original, state: { ...original.state, title, input: input() } })
  }

  /** A run in the background asks for permission in the name of a call that has returned. */
  async function saveEnded(): Promise<void> {
    awaited.set(callID, update)
    const { parts } = await api("GET", `/session/${sessionID}/message/${messageID}`)
    const part = parts.find((part: any) => part.callID === callID)
    if (!part?.state.time?.end) return
    awaited.delete(callID)
    await savePart(api, { ...part, state: { ...part.state, input: input() } })
  }

  function update(): void {
    schedule(isClosed ? saveEnded : saveRunning)
  }

  const line = throttle(update)
  return {
    push(latest) {
      title = latest
      line.push(latest)
    },
    latest: () => title,
    showCommand(command, answer) {
      commands.push(command)
      update()
      return answer.finally(() => {
        commands.splice(commands.indexOf(command), 1)
        update()
      })
    },
    // A save that landed after the result would turn the call back into a running one.
    async close() {
      line.stop()
      isClosed = true
      awaited.delete(callID)
      schedule(saveRunning)
      await saving
      if (commands.length > 0) update()
      if (!original || !signal.aborted) return
      // The host stores an aborted call with the arguments it had, and the line would go on saying "working".
      const { status, working } = memoryOf(sessionID)
      if (status === "idle") update()
      else working.signal.addEventListener("abort", update)
    },
  }
}
