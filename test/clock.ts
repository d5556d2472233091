// For tests of time limits. With a short real limit, a busy machine would pass it too soon.
import { setSystemTime, spyOn } from "bun:test"

/** `Date.now()` stands still, except when it is advanced. Timers run as ever. */
export function stoppedClock() {
  setSystemTime(Date.now())
  return {
    advance: (ms: number) => void setSystemTime(Date.now() + ms),
    [Symbol.dispose]: () => void setSystemTime(),
  }
}

/** A limit of `ms` that is far off, until `reach()` has it pass for whatever is running under it. */
export function timeLimit() {
  const ms = 123_000
  const timers = spyOn(globalThis, "setTimeout")
  return {
    ms,
    reach() {
      for (const [index, [expire, delay]] of timers.mock.calls.entries())
        if (delay === ms && !(timers.mock.results[index].value as any)._destroyed) expire()
    },
    [Symbol.dispose]: () => timers.mockRestore(),
  }
}
