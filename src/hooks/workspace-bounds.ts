import { existsSync, realpathSync } from "node:fs"
import { isAbsolute } from "node:path"
import outOfBoundsText from "../../rules/tasks/out-of-bounds.md" with { type: "text" }
import outsideWriteText from "../../rules/tasks/outside-write.md" with { type: "text" }
import type { App } from "../app.ts"
import { NO_REPOSITORY } from "../base/environment.ts"
import { messageOf } from "../base/errors.ts"
import { listed } from "../base/format.ts"
import { allWorkspacesFolders, isInside } from "../base/paths.ts"
import { asShellText } from "../base/shell-syntax.ts"
import { fill } from "../base/template.ts"
import { parseRequest } from "../context/read-files.ts"
import { ancestorsOf } from "../engine/access/caller.ts"
import { engine, type LiveTask, taskOfSession } from "../engine/live.ts"
import { boundsFor, isSandboxOn, launcherAt, refusalHints } from "../engine/sandbox.ts"
import { endWatch, watchCall } from "../engine/task/outside-calls.ts"
import { type Lease, leaseHolding, markingLauncher } from "../workspace/leases.ts"
import { openFolders } from "../workspace/sandbox/bounds.ts"
import type { Hook } from "./hook.ts"

/** For a path in the checkout the host would ask about an outside folder, and `opencode run` ends a turn that asks. */
const READERS = ["read", "glob", "grep", "list", "lsp", "batch_read", "ast_search"]

/** Our own that a child may have, the documentation server's, and the hosts' one that is named like a server's. */
const NO_SERVERS =
  /^(apply_patch|batch_read|ast_search|spawn_agent|agent_runs|ralph_loop|cancel_ralph|ledger_\w+|context7_.+)$/

const PLACE = /path|file|dir|folder|root|cwd|source|destination/i

/** Gives whoever works in a workspace its environment, and keeps them out of the user's checkouts. */
export const workspaceBounds: Hook = {
  name: "workspace-bounds",
  essential: true,

  async shell({ directory, env }, app) {
    const lease = leaseHolding(directory)
    if (!lease) return undefined
    // A host cannot be told to refuse a command here, and a fault must not leave it unconfined.
    const launcher = await launcherAt(app, directory, taskAt(lease)?.live).catch(
      (error) => `echo ${asShellText(`The sandbox could not start: ${messageOf(error)}`, "")} >&2; exit 126`,
    )
    return { env: { ...env, ...NO_REPOSITORY, ...lease.variables }, launcher: markingLauncher(lease, launcher) }
  },

  async request({ sessionID }) {
    await endWatch(sessionID)
    return undefined
  },

  async afterTool({ sessionID, callID, tool, directory, output }, app) {
    const files = await endWatch(sessionID, callID)
    if (files.length > 0)
      return { output: `${output}\n\n${fill(outsideWriteText, { files: listed(files), copy: directory })}` }
    const hints = tool === "bash" ? refusalHints(directory, output) : []
    return hints.length > 0 && (await isSandboxOn(app)) ? { output: [output, ...hints].join("\n\n") } : undefined
  },

  async beforeTool({ sessionID, callID, directory, tool, input, writes }, app) {
    const mayChange = tool === "bash" || writes.length > 0
    const named = READERS.includes(tool) ? texts(input.filePath, input.path, input.paths) : namedForServer(tool, input)
    if (!mayChange && named.length === 0 && !isServers(tool)) return undefined
    // Every edit in the user's own checkout ends here, so it waits for no other thread.
    const pools = allWorkspacesFolders().map((folder) => (existsSync(folder) ? realpathSync(folder) : folder))
    if (!pools.some((folder) => isInside(folder, directory))) return undefined
    const lease = leaseHolding(directory)
    if (!lease || !(await isAtWork(app, sessionID))) {
      const refusal = "This session's task has ended, and its folder is in other use. Continue it with spawn_agent."
      return mayChange ? { refusal } : undefined
    }

    const { strayPath } = await import("../workspace/confinement.ts")
    const task = taskAt(lease)
    const { checkouts, others } = await boundsFor(app, task?.live ?? lease)
    const [[command], [workdir]] = [texts(input.command), texts(input.workdir)]
    const reads = named.map((path) => parseRequest(path, directory).name)
    const path = await strayPath(
      { command, workdir, reads, writes, directory },
      {
        workspace: lease.directory,
        allowed: await openFolders(lease),
        forbidden: [...checkouts, ...pools],
        readOnly: others,
      },
    )
    if (path) return { refusal: fill(outOfBoundsText, { path, copy: lease.directory }) }
    if (task && isServers(tool)) await watchCall(task, sessionID, callID, tool)
    return undefined
  },
}

/** By the folder, since OpenCode 2 does not say whose command it starts. */
function taskAt({ directory }: Lease): LiveTask | undefined {
  return engine.turns.values().find(({ site }) => isInside(directory, site.directory))?.task
}

/** The hosts name an MCP server's tool `server_tool`, and OpenCode 2 calls them from the scripts of `execute` too. */
function isServers(tool: string): boolean {
  return tool === "execute" || (tool.includes("_") && !NO_SERVERS.test(tool))
}

/** The server runs outside the sandbox. */
function namedForServer(tool: string, input: Record<string, unknown>): string[] {
  const places = Object.keys(input).filter((key) => tool.includes("_") && PLACE.test(key))
  return texts(...places.map((key) => input[key])).filter(isAbsolute)
}

/** A model's arguments have not been validated yet. */
function texts(...values: unknown[]): string[] {
  return values.flat().filter((value) => typeof value === "string")
}

async function isAtWork({ host }: App, sessionID: string): Promise<boolean> {
  return taskOfSession(sessionID) !== undefined || (await ancestorsOf(host, sessionID)).some(taskOfSession)
}
