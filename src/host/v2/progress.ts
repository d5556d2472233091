import { throttle } from "../throttle.ts"
import type { Instance } from "./context.ts"
import { logFailure } from "./log.ts"
import { show } from "./notices.ts"

const FIRST_NOTICE_MS = 10_000
const LONGEST_GAP_MS = 120_000

/**
 * Publishes a running call's progress as its title. The TUI draws no title for a plugin's tool, so a long call also
 * gets a notice when its line has changed, at growing intervals, because each one stays in the transcript.
 */
export function progressOf({ ctx, headless }: Instance, call: any): ReturnType<typeof throttle> {
  const titles = throttle((title) => void call.progress({ title }).catch(logFailure("Showing progress")))
  let gap = FIRST_NOTICE_MS
  let latest = ""
  let timer: Timer | undefined

  function notify(): void {
    timer = undefined
    gap = Math.min(gap * 2, LONGEST_GAP_MS)
    void show(ctx, call.sessionID, latest)
  }

  return {
    push(title) {
      titles.push(title)
      if (title !== latest && !headless) timer ??= setTimeout(notify, gap)
      latest = title
    },
    stop() {
      titles.stop()
      clearTimeout(timer)
    },
  }
}
