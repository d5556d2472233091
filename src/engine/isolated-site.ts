import { mkdir, rm } from "node:fs/promises"
import { join, relative } from "node:path"
import conflictText from "../../rules/tasks/conflict.md" with { type: "text" }
import { fill } from "../base/template.ts"
import { changesBetween } from "../git/changes.ts"
import { commitAll, merge, newFiles, unresolvedFiles } from "../git/commits.ts"
import { git, isAncestor } from "../git/git.ts"
import { land } from "../git/landing.ts"
import type { CheckResult, LandingPlace, Workspace } from "../journal/events.ts"
import { branchOnly, type Changes, commandsOf } from "../journal/task.ts"
import { runCommand } from "./checks.ts"
import { endTask, enterPhase, failure, type LiveTask, record } from "./live.ts"
import type { Site } from "./site.ts"
import { checkOut, commitMessage, dismantle, isCheckedOut, planWorkspace } from "./workspace.ts"

/** Work in a worktree and on a branch of the task's own, landed on the user's branch once it passes there too. */
export async function isolatedSite(task: LiveTask): Promise<Site> {
  const { live, state } = task
  const message = commitMessage(state.task)
  let landed = await earlierLanding(task)
  const workspace = landed ? (state.workspace as Workspace) : await openWorkspace(task)
  const { checkout, directory: worktree, target } = workspace
  const directory = sameFolderIn(worktree, task)

  const finding = (name: string, output: string): CheckResult => {
    const result = { name, passed: false, output }
    record(live, { type: "checked", task: state.task.id, result })
    return result
  }
  const conflict = (files: string[]): CheckResult => finding("merge", fill(conflictText, { files: files.join("\n") }))

  async function changes(): Promise<Changes> {
    if (landed) return { ...(await changesBetween(checkout, [landed.from, landed.to])), landed }
    const branch = `refs/heads/${workspace.branch}`
    const start = await git(checkout, ["merge-base", target, branch]).catch(() => workspace.base)
    return changesBetween(checkout, [start, branch])
  }

  return {
    directory,
    delivered: landed !== undefined,
    changes,
    fingerprint: () => git(worktree, ["rev-parse", "HEAD^{tree}"]),

    async collect() {
      const unresolved = await unresolvedFiles(worktree)
      if (unresolved.length > 0) return conflict(unresolved)
      await commitAll(worktree, message, workspace.setupFiles)
      return undefined
    },

    async tidy() {
      // All the child's work is committed, so anything else is what the checks left.
      const litter = await newFiles(worktree, workspace.setupFiles)
      await Promise.all(litter.map((file) => rm(join(worktree, file), { recursive: true, force: true })))
      await git(worktree, ["reset", "-q", "--hard"])
    },

    async deliver() {
      enterPhase(task, "landing")
      const landing = await land(workspace, {
        message: state.task.isolate?.message ?? `Merge: ${message}`,
        noFastForward: state.task.isolate?.noFastForward,
        signal: task.stop.signal,
        verify: (scratch) => verifyMerged(task, scratch),
        beforeAdvance: (from, to) => record(live, { type: "advancing", task: state.task.id, from, to }),
      })
      if (landing.result === "landed") landed = { from: landing.from, to: landing.to }
      if (landing.result === "landed" || landing.result === "nothing") return undefined
      if (landing.result === "blocked") endTask(task, failure("landing", landing.reason))

      // The child mends it on the merged tree, so its worktree gets what landed meanwhile.
      const conflicts = await merge(
        worktree,
        await git(checkout, ["rev-parse", target]),
        "Merge the work that landed meanwhile",
      )
      if (conflicts.length > 0) return conflict(conflicts)
      return landing.result === "rejected" ? landing.check : conflict(landing.files)
    },

    async close() {
      await live.app.host.release(directory)
      if (live.abandoned) return branchOnly(workspace.branch)
      const kept = await dismantle(workspace, landed ? undefined : state.task)
      if (kept) return { ...(await changes()), keptBranch: workspace.branch }
      return landed ? changes() : branchOnly(undefined)
    },
  }
}

/** The landing that an earlier process made but did not live to record. */
async function earlierLanding({ state: { advancing, workspace } }: LiveTask): Promise<Changes["landed"]> {
  const arrived = advancing && workspace && (await isAncestor(workspace.checkout, advancing.to, workspace.target))
  return arrived ? advancing : undefined
}

async function openWorkspace(task: LiveTask): Promise<Workspace> {
  const { live, state } = task
  const place = live.run.landing as LandingPlace
  let workspace = await planWorkspace(live.run.id, state.task, place, state.workspace)
  if (workspace === state.workspace && isCheckedOut(workspace)) return workspace

  record(live, { type: "workspace", task: state.task.id, workspace })
  try {
    await checkOut(workspace, live.app.project, async () => {
      // A remote task's worktree here is only for merging.
      if (state.task.remote) return
      const failed = await runSetup(task, workspace.directory)
      if (failed) endTask(task, failure("setup", `worktree.setup failed:\n${failed.output}`))
      if (!live.run.setup) return
      workspace = { ...workspace, setupFiles: await newFiles(workspace.directory) }
      record(live, { type: "workspace", task: state.task.id, workspace })
    })
    return workspace
  } catch (error) {
    await dismantle(workspace)
    throw error
  }
}

async function runSetup(task: LiveTask, worktree: string): Promise<CheckResult | undefined> {
  const directory = sameFolderIn(worktree, task)
  await mkdir(directory, { recursive: true })
  const result = task.live.run.setup ? await runCommand(task, task.live.run.setup, directory) : undefined
  return result?.passed ? undefined : result
}

async function verifyMerged(task: LiveTask, scratch: string): Promise<CheckResult | undefined> {
  const note = (result: CheckResult): CheckResult => {
    const named = { ...result, name: `${result.name} (after the merge)` }
    record(task.live, { type: "checked", task: task.state.task.id, result: named })
    return named
  }
  const commands = commandsOf(task.state.task)
  const failedSetup = commands.length > 0 && (await runSetup(task, scratch))
  if (failedSetup) return note(failedSetup)
  for (const command of commands) {
    const result = note(await runCommand(task, command, sameFolderIn(scratch, task)))
    if (!result.passed) return result
  }
  return undefined
}

/** The user may have opened a folder below the top of the checkout. */
function sameFolderIn(worktree: string, { live, state }: LiveTask): string {
  return join(worktree, relative((state.workspace as Workspace).checkout, live.run.directory))
}
