import outOfBoundsText from "../../rules/tasks/out-of-bounds.md" with { type: "text" }
import type { App } from "../app.ts"
import { isInside, realPathOf, workspacesFolder } from "../base/paths.ts"
import { fill } from "../base/template.ts"
import { ancestorsOf } from "../engine/access/caller.ts"
import { taskOfSession } from "../engine/live.ts"
import { leaseHolding } from "../workspace/leases.ts"
import type { Hook } from "./hook.ts"

/** Gives whoever works in a workspace its environment, and keeps them out of the user's checkouts. */
export const workspaceBounds: Hook = {
  name: "workspace-bounds",
  essential: true,

  shell({ directory, env }) {
    const lease = leaseHolding(directory)
    return lease && { env: { ...env, ...lease.variables } }
  },

  async beforeTool({ sessionID, directory, tool, input, writes }, app) {
    if (tool !== "bash" && writes.length === 0) return undefined
    const pools = await realPathOf(workspacesFolder())
    if (!isInside(pools, directory)) return undefined
    const lease = leaseHolding(directory)
    if (!lease || !(await isAtWork(app, sessionID))) {
      return { refusal: "This session's task has ended, and its folder is in other use. Continue it with spawn_agent." }
    }

    const { strayPath } = await import("../workspace/confinement.ts")
    const { worktreesOf } = await import("../git/branches.ts")
    const { root, checkout = root, repository } = app.project
    const [command, workdir] = [input.command, input.workdir].map((text) =>
      typeof text === "string" ? text : undefined,
    )
    const forbidden = [checkout, repository, pools, ...(await worktreesOf(checkout))]
    const path = await strayPath(
      { command, workdir, writes, directory },
      { workspace: lease.directory, allowed: [lease.state], forbidden },
    )
    return path ? { refusal: fill(outOfBoundsText, { path, directory }) } : undefined
  },
}

async function isAtWork({ host }: App, sessionID: string): Promise<boolean> {
  return taskOfSession(sessionID) !== undefined || (await ancestorsOf(host, sessionID)).some(taskOfSession)
}
