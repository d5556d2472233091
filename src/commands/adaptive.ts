import { askForMenu } from "../journal/terminals.ts"
import type { Command } from "./command.ts"

const USAGE = "status | why | tiers | health [MODEL|all] | resume | cancel | observe on|off | doctor"

export const adaptive: Command = {
  name: "adaptive",
  description: `Model routing: ${USAGE}`,
  async run(text, sessionID, app) {
    const { answer } = await import("../routing/answers.ts")
    const show = await answer(text, sessionID, app)
    if (show === undefined) throw new Error(`"${text.slice(0, 80)}" is not one of: ${USAGE}`)
    if (!text && !app.host.headless) askForMenu(sessionID)
    return { show }
  },
}
