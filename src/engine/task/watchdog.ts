import { formatDuration } from "../../base/format.ts"
import type { ChildEvent } from "../../host/port.ts"
import type { Cause } from "../../run/task.ts"

/** The same call, or the same few calls in turn, this many times running stop the task. */
const MAX_REPEATS = 8
const LONGEST_CYCLE = 3

export type Watchdog = {
  see(event: ChildEvent): void
  /** Silence does not count until the returned function is called. */
  pause(): () => void
  /** Silence does not count before this time. */
  excuseUntil(time: number): void
  stop(): void
}

/** Watches one turn of a child for silence and for repetition. A running tool or an open question is not silence. */
export function startWatchdog(silenceMs: number, stop: (cause: Cause, detail: string) => void): Watchdog {
  const busy = new Set<unknown>()
  const calls: string[] = []
  let lastSign = Date.now()
  let timer = setTimeout(look, silenceMs)

  function look(): void {
    const left = busy.size > 0 ? silenceMs : lastSign + silenceMs - Date.now()
    if (left > 0) timer = setTimeout(look, Math.min(left, silenceMs))
    else stop("silence", `no sign of life for ${formatDuration(silenceMs)} (safety.agentTimeoutMs)`)
  }

  function sign(time: number = Date.now()): void {
    lastSign = Math.max(lastSign, time)
  }

  function noteCall(tool: string, input: unknown): void {
    calls.push(`${tool} ${Bun.hash(JSON.stringify(input) ?? "")}`)
    if (calls.length > MAX_REPEATS * LONGEST_CYCLE) calls.shift()
    if (isRepeating(calls)) stop("repetition", `the same ${tool} call ${MAX_REPEATS} times running`)
  }

  return {
    see(event) {
      sign()
      if (event.kind === "tool-started" && !busy.has(event.callID)) {
        busy.add(event.callID)
        noteCall(event.tool, event.input)
      } else if (event.kind === "tool-ended") busy.delete(event.callID)
      else if (event.kind === "asking") busy.add(event.requestID)
      else if (event.kind === "answered") busy.delete(event.requestID)
    },
    pause() {
      const token = Symbol()
      busy.add(token)
      return () => {
        busy.delete(token)
        sign()
      }
    },
    excuseUntil: sign,
    stop: () => clearTimeout(timer),
  }
}

function isRepeating(calls: string[]): boolean {
  for (let cycle = 1; cycle <= LONGEST_CYCLE && cycle * MAX_REPEATS <= calls.length; cycle++) {
    const recent = calls.slice(-cycle * MAX_REPEATS)
    if (recent.every((call, index) => call === recent[index % cycle])) return true
  }
  return false
}
