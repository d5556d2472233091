import { throttle } from "../throttle.ts"
import { logFailure } from "./log.ts"

/** Publishes a running call's progress as its title, for API clients. The TUI draws none; it has the sidebar. */
export function progressOf(call: any): ReturnType<typeof throttle> {
  return throttle((title) => void call.progress({ title }).catch(logFailure("Showing progress")))
}
