import { mkdir } from "node:fs/promises"
import { join, relative } from "node:path"
import { gitList } from "../../git/git.ts"
import type { CheckResult, TaskBranch } from "../../run/events.ts"
import type { Head } from "../../workspace/git-folder.ts"
import type { Lease } from "../../workspace/leases.ts"
import { type Preparation, prepareWorkspace, type Workspace } from "../../workspace/workspace.ts"
import { type LiveTask, notice } from "../live.ts"
import { lackNotice } from "../report/notices.ts"
import { runCommand } from "./checks.ts"

/** Readies a workspace for the commands of a task whose work lies between `base` and `head`, or gives setup's failure. */
export async function readyForCommands(
  task: LiveTask,
  lease: Lease,
  base: string,
  head: Head,
): Promise<Workspace | { failed: CheckResult }> {
  const { run, app } = task.live
  const { checkout } = task.state.workspace as TaskBranch
  const directory = sameFolderIn(lease.directory, task)
  let result: CheckResult | undefined
  const setup = async (): Promise<boolean> => {
    await mkdir(directory, { recursive: true })
    result = await runCommand(task, run.setup ?? "", directory, run.directory)
    return result.passed
  }
  const visible = await gitList(checkout, ["diff-tree", "-r", "-z", "--name-only", base, head.commit])
  const workspace = await prepareWorkspace(lease, {
    ...preparationFor(task, head),
    visible,
    setup: run.setup ? setup : undefined,
  })
  if (!workspace) return { failed: result as CheckResult }
  await mkdir(directory, { recursive: true })
  for (const lack of workspace.lacks) notice(task, lackNotice(lack, app.config().worktree.maxCopyMb))
  return workspace
}

export function preparationFor({ live: { app }, state, stop }: LiveTask, head: Head): Preparation {
  return {
    project: app.project,
    checkout: (state.workspace as TaskBranch).checkout,
    head,
    visible: [],
    maxBytes: app.config().worktree.maxCopyMb * 2 ** 20,
    signal: stop.signal,
  }
}

/** The user may have opened a folder below the top of the checkout. */
export function sameFolderIn(workspace: string, { live, state }: LiveTask): string {
  return join(workspace, relative((state.workspace as TaskBranch).checkout, live.run.directory))
}
