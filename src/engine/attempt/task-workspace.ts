import { mkdir } from "node:fs/promises"
import { join, relative } from "node:path"
import { checkoutOf } from "../../base/project.ts"
import type { CheckResult } from "../../run/events.ts"
import type { Run } from "../../run/state.ts"
import type { Head } from "../../workspace/git-folder.ts"
import type { Lease } from "../../workspace/leases.ts"
import { type Preparation, prepareWorkspace, type Workspace } from "../../workspace/workspace.ts"
import { runCommand } from "../commands.ts"
import type { Actor } from "../live.ts"
import { lackNotice } from "../report/notices.ts"

/** `visible` are the files that must be there even where a sparse checkout leaves them out. */
export type Contents = { checkout: string; head: Head; visible: string[] }

/** Readies a workspace for commands, or gives setup's failure. */
export async function readyForCommands(
  actor: Actor,
  lease: Lease,
  contents: Contents,
): Promise<Workspace | { failed: CheckResult }> {
  const { run } = actor.live
  const directory = sameFolderIn(lease.directory, run)
  let result: CheckResult | undefined
  const setup = async (): Promise<boolean> => {
    await mkdir(directory, { recursive: true })
    result = await runCommand(actor, run.setup ?? "", directory, run.directory)
    return result.passed
  }
  const workspace = await prepareWorkspace(lease, {
    ...preparationFor(actor, contents),
    setup: run.setup ? setup : undefined,
  })
  if (!workspace) return { failed: result as CheckResult }
  await mkdir(directory, { recursive: true })
  return workspace
}

function preparationFor({ live: { app }, stop }: Actor, contents: Contents): Preparation {
  return { ...contents, project: app.project, maxBytes: app.config().worktree.maxCopyMb * 2 ** 20, signal: stop.signal }
}

export function lackNotices({ live }: Actor, { lacks }: Workspace): string[] {
  return lacks.map((lack) => lackNotice(lack, live.app.config().worktree.maxCopyMb))
}

/** The user may have opened a folder below the top of the checkout. */
export function sameFolderIn(workspace: string, run: Run): string {
  return join(workspace, relative(run.landing?.checkout ?? checkoutOf(run.directory) ?? "", run.directory))
}
