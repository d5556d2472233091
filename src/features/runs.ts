import type { App } from "../app.ts"
import { handlingCommands } from "../commands/handling.ts"
import { planCommand } from "../commands/plan.ts"
import { prCommand } from "../commands/pr.ts"
import { ralphCommand } from "../commands/ralph.ts"
import { runsCommand } from "../commands/runs.ts"
import { stopCommand } from "../commands/stop.ts"
import { verifyCommand } from "../commands/verify.ts"
import { BUDGET_PERMISSION } from "../engine/access/allowance.ts"
import { abandon, liveRuns } from "../engine/live.ts"
import { backgroundResults } from "../hooks/background-results.ts"
import { cliOrders } from "../hooks/cli-orders.ts"
import { commitsLeft } from "../hooks/commits-left.ts"
import { interruptedRunsHook } from "../hooks/interrupted-runs.ts"
import { ownEdits } from "../hooks/own-edits.ts"
import { taskLimits } from "../hooks/task-limits.ts"
import { userSpeaks } from "../hooks/user-speaks.ts"
import { usersWords } from "../hooks/users-words.ts"
import { workspaceBounds } from "../hooks/workspace-bounds.ts"
import { agentRuns } from "../tools/agent-runs.ts"
import { cancelRalph } from "../tools/cancel-ralph.ts"
import { ralphLoop } from "../tools/ralph-loop.ts"
import { spawnAgent } from "../tools/spawn-agent.ts"
import type { Feature } from "./feature.ts"

const closed = new WeakSet<App>()

export const runs: Feature = {
  tools: [spawnAgent, ralphLoop, cancelRalph, agentRuns],
  hooks: [
    cliOrders,
    usersWords,
    interruptedRunsHook,
    workspaceBounds,
    taskLimits,
    userSpeaks,
    backgroundResults,
    ownEdits,
    commitsLeft,
  ],
  commands: [planCommand, ralphCommand, runsCommand, stopCommand, verifyCommand, prCommand, ...handlingCommands],
  defaultRules: [{ permission: BUDGET_PERMISSION, pattern: "*", action: "ask" }],
  start: async (app) => (await import("../headless/listen.ts")).listenToViewer(app, () => closed.has(app)),
  stop(app) {
    closed.add(app)
    for (const live of liveRuns()) if (live.app === app) abandon(live)
  },
}
