import conflictText from "../../rules/tasks/conflict.md" with { type: "text" }
import ignoredText from "../../rules/tasks/ignored-files.md" with { type: "text" }
import { listed } from "../base/format.ts"
import { fill } from "../base/template.ts"
import { changesBetween } from "../git/changes.ts"
import { git, identityOf, isAncestor } from "../git/git.ts"
import { type Landing, type LandingSteps, land } from "../landing/land.ts"
import type { CheckResult, TaskBranch } from "../run/events.ts"
import { branchOnly, type Changes, commandsOf } from "../run/task.ts"
import { noteLanding } from "../workspace/dependencies/landing.ts"
import { readKept } from "../workspace/kept.ts"
import { leaseWorkspace } from "../workspace/leasing.ts"
import { merge } from "../workspace/merging.ts"
import { sendCommit } from "../workspace/repository.ts"
import { resetWorkspace } from "../workspace/workspace.ts"
import { finding, runCommand, withHints } from "./attempt/checks.ts"
import { describeSetbacks, refresherOf, setbackNotice } from "./attempt/dependencies.ts"
import { preparationFor, readyForCommands, sameFolderIn } from "./attempt/task-workspace.ts"
import { endTask, enterPhase, failure, type LiveTask, record } from "./live.ts"
import { closeBranch, commitMessage } from "./task-branch.ts"

/** The way from a task's branch to the user's, wherever the work was done. */
export type TaskLanding = {
  /** True when an earlier process landed the work but did not live to record it. */
  delivered: boolean
  /** Gives what the child must mend first. */
  land(): Promise<Extract<Landing, { result: "conflict" | "rejected" }> | undefined>
  changes(): Promise<Changes>
  close(): Promise<Changes>
}

export async function landingOf(task: LiveTask): Promise<TaskLanding> {
  const { live, state } = task
  const branchOf = (): TaskBranch => state.workspace as TaskBranch
  let landed: Changes["landed"]

  async function arrive(range: { from: string; to: string }): Promise<void> {
    landed = range
    const { checkout } = branchOf()
    const installs = await noteLanding(checkout, range.from, range.to)
    const entries = await git(checkout, ["diff-tree", "-r", range.from, range.to])
    if (/^:160000 160000 /m.test(entries)) installs.unshift("git submodule update")
    if (installs.length > 0) task.notices.add(`Dependencies changed. In the checkout, run: ${installs.join("; ")}`)
  }

  async function changes(): Promise<Changes> {
    const { checkout, target, branch, base } = branchOf()
    if (landed) return { ...(await changesBetween(checkout, [landed.from, landed.to])), landed }
    const start = await git(checkout, ["merge-base", target, `refs/heads/${branch}`]).catch(() => base)
    return changesBetween(checkout, [start, `refs/heads/${branch}`])
  }

  const { advancing, workspace } = state
  if (advancing && workspace && (await isAncestor(workspace.checkout, advancing.to, workspace.target))) {
    await arrive(advancing)
  }

  return {
    delivered: landed !== undefined,
    changes,

    async land() {
      enterPhase(task, "landing")
      const landing = await land(branchOf(), stepsFor(task))
      if (landing.result === "blocked") endTask(task, failure("landing", landing.reason))
      if (landing.result === "landed") await arrive({ from: landing.from, to: landing.to })
      return landing.result === "landed" || landing.result === "nothing" ? undefined : landing
    },

    async close() {
      if (live.abandoned || !state.workspace) return branchOnly(state.workspace?.branch)
      const { keptBranch, notices } = await closeBranch(state)
      return { ...(keptBranch || landed ? await changes() : branchOnly(undefined)), keptBranch, notices }
    },
  }
}

export function conflictFinding(task: LiveTask, files: string[]): CheckResult {
  return finding(task, "merge", fill(conflictText, { paths: files.join("\n") }))
}

function stepsFor(task: LiveTask): LandingSteps {
  const { live, state } = task
  return {
    noFastForward: state.task.isolate?.noFastForward,
    signal: task.stop.signal,
    merge: (from, tip) => mergeApart(task, from, tip),
    verify: commandsOf(state.task).length > 0 ? (from, to) => checkMerged(task, from, to) : undefined,
    beforeAdvance: (from, to) => record(live, { type: "advancing", task: state.task.id, from, to }),
  }
}

async function mergeApart(task: LiveTask, from: string, tip: string): Promise<{ to: string } | { files: string[] }> {
  const { task: spec, workspace } = task.state
  const { checkout } = workspace as TaskBranch
  await using lease = await leaseWorkspace(task.live.app.project)
  await resetWorkspace(lease, preparationFor(task, { commit: from }))
  const files = await merge(lease.directory, {
    commit: tip,
    message: spec.isolate?.message ?? `Merge: ${commitMessage(spec)}`,
    identity: await identityOf(checkout),
    noFastForward: spec.isolate?.noFastForward,
  })
  if (files.length > 0) return { files }
  const to = await git(lease.directory, ["rev-parse", "HEAD"])
  await sendCommit(lease.directory, checkout, to)
  return { to }
}

/** In a clean workspace, so that the check passes on what the user will get and not on the child's leftovers. */
async function checkMerged(task: LiveTask, from: string, to: string): Promise<CheckResult | undefined> {
  const note = (plain: CheckResult): CheckResult => {
    const result = { ...plain, name: `${plain.name} (after the merge)` }
    record(task.live, { type: "checked", task: task.state.task.id, result })
    return result
  }
  await using lease = await leaseWorkspace(task.live.app.project)
  const workspace = await readyForCommands(task, lease, from, { commit: to })
  if ("failed" in workspace) return note(workspace.failed)
  const setbacks = await refresherOf(task, workspace)()
  const hints = [...describeSetbacks(setbacks), ...(await ignoredFilesHint(task))]
  for (const command of commandsOf(task.state.task)) {
    const result = note(withHints(await runCommand(task, command, sameFolderIn(lease.directory, task)), hints))
    if (!result.passed) return result
  }
  for (const setback of setbacks) task.notices.add(setbackNotice(setback))
  return undefined
}

async function ignoredFilesHint({ state }: LiveTask): Promise<string[]> {
  const folder = state.workspace?.keptFolder
  const files = (folder && (await readKept(folder))?.files) || []
  return files.length > 0 ? [fill(ignoredText, { files: listed(files) })] : []
}
