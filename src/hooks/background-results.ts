import { collectPending } from "../engine/report/background.ts"
import type { Hook } from "./hook.ts"

/** `opencode run` exits when the session goes idle, so there the turn waits for its background runs. */
export const backgroundResults: Hook = {
  name: "background-results",
  essential: true,
  async idle({ sessionID, continuation, isBehind }, app) {
    if (continuation || isBehind?.()) return undefined
    return { continuation: await collectPending(sessionID, app.host.headless) }
  },
}
