import outOfBoundsText from "../../rules/tasks/out-of-bounds.md" with { type: "text" }
import type { App } from "../app.ts"
import { NO_REPOSITORY } from "../base/environment.ts"
import { isInside, realPathOf, workspacesFolder } from "../base/paths.ts"
import { fill } from "../base/template.ts"
import { parseRequest } from "../context/read-files.ts"
import { ancestorsOf } from "../engine/access/caller.ts"
import { taskOfSession } from "../engine/live.ts"
import { leaseHolding } from "../workspace/leases.ts"
import type { Hook } from "./hook.ts"

/** For a path in the checkout the host would ask about an outside folder, and `opencode run` ends a turn that asks. */
const READERS = ["read", "glob", "grep", "list", "lsp", "batch_read", "ast_search"]

/** Gives whoever works in a workspace its environment, and keeps them out of the user's checkouts. */
export const workspaceBounds: Hook = {
  name: "workspace-bounds",
  essential: true,

  shell({ directory, env }) {
    const lease = leaseHolding(directory)
    return lease && { env: { ...env, ...NO_REPOSITORY, ...lease.variables } }
  },

  async beforeTool({ sessionID, directory, tool, input, writes }, app) {
    const mayChange = tool === "bash" || writes.length > 0
    const named = READERS.includes(tool) ? texts(input.filePath, input.path, input.paths) : []
    if (!mayChange && named.length === 0) return undefined
    const pools = await realPathOf(workspacesFolder())
    if (!isInside(pools, directory)) return undefined
    const lease = leaseHolding(directory)
    if (!lease || !(await isAtWork(app, sessionID))) {
      const refusal = "This session's task has ended, and its folder is in other use. Continue it with spawn_agent."
      return mayChange ? { refusal } : undefined
    }

    const { strayPath } = await import("../workspace/confinement.ts")
    const { worktreesOf } = await import("../git/branches.ts")
    const { root, checkout = root, repository } = app.project
    const [[command], [workdir]] = [texts(input.command), texts(input.workdir)]
    const reads = named.map((path) => parseRequest(path, directory).name)
    const forbidden = [checkout, repository, pools, ...(await worktreesOf(checkout))]
    const path = await strayPath(
      { command, workdir, reads, writes, directory },
      { workspace: lease.directory, allowed: [lease.state], forbidden },
    )
    return path ? { refusal: fill(outOfBoundsText, { path, copy: lease.directory }) } : undefined
  },
}

/** A model's arguments have not been validated yet. */
function texts(...values: unknown[]): string[] {
  return values.flat().filter((value) => typeof value === "string")
}

async function isAtWork({ host }: App, sessionID: string): Promise<boolean> {
  return taskOfSession(sessionID) !== undefined || (await ancestorsOf(host, sessionID)).some(taskOfSession)
}
