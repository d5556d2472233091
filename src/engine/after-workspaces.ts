import { existsSync } from "node:fs"
import { realpath } from "node:fs/promises"
import { join, relative } from "node:path"
import type { App } from "../app.ts"
import { messageOf } from "../base/errors.ts"
import { idleWorkspaces, trimPool } from "../workspace/idle.ts"
import { poolOf } from "../workspace/pool.ts"
import { type LiveRun, liveRuns } from "./live.ts"
import { trimStore } from "./retention.ts"

/** An instance of OpenCode 1 takes over 100 MB, and a second or more to start again. */
const KEEP_INSTANCES_MS = 5 * 60_000

const releaseTimers = new Map<string, Timer>()

/** Ends a run that may have used workspaces, and shrinks the pool. */
export async function afterWorkspaces(live: LiveRun): Promise<void> {
  const { app, run } = live
  const warn = (error: unknown): void => app.host.log("warn", `Could not tidy after ${run.id}: ${messageOf(error)}`)
  trimStore().catch(warn)
  const stillNeeded = liveRuns().some((other) => other !== live && other.app.project.root === app.project.root)
  if (stillNeeded || !existsSync(poolOf(app.project))) return
  const pool = await realpath(poolOf(app.project))
  await trimPool(pool, app.config().worktree.keepIdle, (directory) => releaseInstance(app, directory)).catch(warn)
  clearTimeout(releaseTimers.get(pool))
  releaseTimers.set(pool, setTimeout(() => releaseInstances(app, pool).catch(warn), KEEP_INSTANCES_MS).unref())
}

async function releaseInstances(app: App, pool: string): Promise<void> {
  for await (const { directory } of idleWorkspaces(pool)) await releaseInstance(app, directory)
}

function releaseInstance({ host, project }: App, workspace: string): Promise<void> {
  return host.release(join(workspace, relative(project.checkout ?? project.root, project.directory)))
}
