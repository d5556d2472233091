import { rm } from "node:fs/promises"
import { join } from "node:path"
import conflictText from "../../rules/tasks/conflict.md" with { type: "text" }
import nestedText from "../../rules/tasks/nested-repository.md" with { type: "text" }
import { fill } from "../base/template.ts"
import { changesBetween } from "../git/changes.ts"
import { commitAll, merge, newFiles, unresolvedFiles } from "../git/commits.ts"
import { git, isAncestor } from "../git/git.ts"
import { land } from "../git/landing.ts"
import type { CheckResult, Workspace } from "../journal/events.ts"
import { branchOnly, type Changes, commandsOf } from "../journal/task.ts"
import { runCommand } from "./checks.ts"
import { versionOf } from "./file-versions.ts"
import { endTask, enterPhase, failure, type LiveTask, record } from "./live.ts"
import type { Site } from "./site.ts"
import { commitMessage, dismantle } from "./workspace.ts"
import { openWorkspace, runSetup, sameFolderIn } from "./worktree-setup.ts"

/** Work in a worktree and on a branch of the task's own, landed on the user's branch once it passes there too. */
export async function isolatedSite(task: LiveTask): Promise<Site> {
  const { live, state } = task
  const message = commitMessage(state.task)
  let landed = await earlierLanding(task)
  const workspace = landed ? (state.workspace as Workspace) : await openWorkspace(task)
  const { checkout, directory: worktree, target } = workspace
  const directory = sameFolderIn(worktree, task)
  /** Each conflicting file as the merge left it. */
  let conflicted = new Map<string, string>()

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
      const unresolved = await unresolvedFiles(
        worktree,
        (file) => conflicted.get(file) === versionOf(join(worktree, file)),
      )
      if (unresolved.length > 0) return conflict(unresolved)
      const nested = (await newFiles(worktree, workspace.setupFiles)).filter((file) => file.endsWith("/"))
      if (nested.length > 0) return finding("commit", fill(nestedText, { folders: nested.join("\n") }))
      await commitAll(worktree, workspace.branch, message, workspace.setupFiles)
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
        verify: commandsOf(state.task).length > 0 ? (scratch) => verifyMerged(task, scratch) : undefined,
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
      conflicted = new Map(conflicts.map((file) => [file, versionOf(join(worktree, file))]))
      if (conflicts.length > 0) return conflict(conflicts)
      return landing.result === "rejected" ? landing.check : conflict(landing.files)
    },

    async close() {
      await live.app.host.release(directory)
      if (live.abandoned) return branchOnly(workspace.branch)
      const kept = await dismantle(workspace, landed ? undefined : state)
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

async function verifyMerged(task: LiveTask, scratch: string): Promise<CheckResult | undefined> {
  const note = (result: CheckResult): CheckResult => {
    const named = { ...result, name: `${result.name} (after the merge)` }
    record(task.live, { type: "checked", task: task.state.task.id, result: named })
    return named
  }
  const failedSetup = await runSetup(task, scratch)
  if (failedSetup) return note(failedSetup)
  for (const command of commandsOf(task.state.task)) {
    const result = note(await runCommand(task, command, sameFolderIn(scratch, task)))
    if (!result.passed) return result
  }
  return undefined
}
