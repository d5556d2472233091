import { mkdir } from "node:fs/promises"
import { join, relative } from "node:path"
import { newFiles } from "../git/commits.ts"
import { git, gitList } from "../git/git.ts"
import type { CheckResult, LandingPlace, Workspace } from "../journal/events.ts"
import { runCommand } from "./checks.ts"
import { endTask, failure, type LiveTask, record } from "./live.ts"
import { linkUserConfig } from "./user-config.ts"
import { checkOut, dismantle, isCheckedOut, planWorkspace } from "./workspace.ts"

/** Gives a task a worktree that is ready for its child: the one it had, or a new one on its branch. */
export async function openWorkspace(task: LiveTask): Promise<Workspace> {
  const { live, state } = task
  const place = live.run.landing as LandingPlace
  await refuseUncommittedNeeds(task, place)
  let workspace = await planWorkspace(live.run.id, state.task, place, state.workspace)
  if (workspace === state.workspace && isCheckedOut(workspace)) return workspace

  const lostItsBranch = state.workspace && workspace !== state.workspace && state.answerStands
  record(live, { type: "workspace", task: state.task.id, workspace })
  if (lostItsBranch) {
    const result = {
      name: "branch",
      passed: false,
      output: "The branch with the earlier work is gone. Do the task again.",
    }
    record(live, { type: "checked", task: state.task.id, result })
  }
  try {
    await checkOut(workspace, live.app.project, async () => {
      // A remote task's worktree here is only for merging.
      if (state.task.remote) return
      const failed = await runSetup(task, workspace.directory)
      if (failed) endTask(task, failure("setup", `worktree.setup failed:\n${failed.output}`))
      await linkUserConfig(live.app.project, workspace.directory)
      workspace = { ...workspace, setupFiles: await newFiles(workspace.directory) }
      record(live, { type: "workspace", task: state.task.id, workspace })
    })
    return workspace
  } catch (error) {
    await dismantle(workspace)
    throw error
  }
}

/** Runs `worktree.setup`, and gives its result if it failed. What it did to tracked files, a lock file say, is undone. */
export async function runSetup(task: LiveTask, worktree: string): Promise<CheckResult | undefined> {
  const directory = sameFolderIn(worktree, task)
  await mkdir(directory, { recursive: true })
  if (!task.live.run.setup) return undefined
  const result = await runCommand(task, task.live.run.setup, directory)
  await git(worktree, ["reset", "-q", "--hard"])
  return result.passed ? undefined : result
}

/** The user may have opened a folder below the top of the checkout. */
export function sameFolderIn(worktree: string, { live, state }: LiveTask): string {
  return join(worktree, relative((state.workspace as Workspace).checkout, live.run.directory))
}

/** A worktree starts from a commit, so it would lack what a need wrote in the shared checkout. */
export async function refuseUncommittedNeeds(task: LiveTask, { checkout }: LandingPlace): Promise<void> {
  const { tasks } = task.live.run
  const needs = task.state.task.needs.flatMap((id) => tasks.get(id)?.items ?? [id]).map((id) => tasks.get(id))
  const files = needs.flatMap((need) => (need?.task.isolate ? [] : (need?.outcome?.changes?.files ?? [])))
  if (files.length === 0) return
  const status = await gitList(checkout, ["status", "-z", "--no-renames", "--untracked-files=all"])
  const missing = status.map((entry) => entry.slice(3)).filter((file) => files.includes(file))
  if (missing.length === 0) return
  const detail = `its needs left ${missing.join(", ")} uncommitted, which a worktree would lack. Isolate both tasks or neither.`
  endTask(task, failure("setup", detail))
}
