import { join, resolve } from "node:path"
import nestedText from "../../../rules/tasks/nested-repository.md" with { type: "text" }
import submoduleText from "../../../rules/tasks/submodule.md" with { type: "text" }
import { fill } from "../../base/template.ts"
import { git } from "../../git/git.ts"
import type { CheckResult, TaskBranch } from "../../run/events.ts"
import { commandsOf, type Ending } from "../../run/task.ts"
import { codeWrittenBy } from "../../workspace/environment/made.ts"
import type { Lease } from "../../workspace/leases.ts"
import { endProcessesIn, leaseWorkspace } from "../../workspace/leasing.ts"
import { catchUp, type Obstacle, saveTurn, tidy } from "../../workspace/saving.ts"
import { beginTenancy, beginTurn, endTenancy, endTurn, noteNamed } from "../../workspace/tenancy.ts"
import { endTask, failure, type LiveTask, record } from "../live.ts"
import { commitMessage, openBranch } from "../task-branch.ts"
import { conflictFinding, landingOf, type TaskLanding } from "../task-landing.ts"
import { finding } from "./checks.ts"
import type { Child } from "./child.ts"
import { describeSetbacks, refresherOf } from "./dependencies.ts"
import { escapeWatch } from "./escape-watch.ts"
import { versionOf } from "./file-versions.ts"
import { attempt, success } from "./loop.ts"
import type { Site } from "./site.ts"
import { readyForCommands, sameFolderIn } from "./task-workspace.ts"

/** The task loop in a workspace and on a branch of the task's own, which lands once it passes on the user's too. */
export async function attemptIsolated(task: LiveTask, worker: Child): Promise<Ending> {
  const { live, state } = task
  const landing = await landingOf(task)
  task.site = landing
  if (landing.delivered) return success(state)
  const branch = await openBranch(task)
  await using lease = await leaseWorkspace(live.app.project, branch.directory)
  record(live, { type: "workspace", task: state.task.id, workspace: { ...branch, directory: lease.directory } })
  await using site = await isolatedSite(task, lease, branch, landing)
  return await attempt(task, worker, site)
}

async function isolatedSite(
  task: LiveTask,
  lease: Lease,
  { checkout, target, branch, keptFolder, base: first }: TaskBranch & { keptFolder: string },
  landing: TaskLanding,
): Promise<Site & AsyncDisposable> {
  const { live, state } = task
  const { directory } = lease
  const commit = await git(checkout, ["rev-parse", `refs/heads/${branch}`])
  const base = await git(checkout, ["merge-base", target, commit]).catch(() => first)
  const workspace = await readyForCommands(task, lease, base, { commit, branch })
  if ("failed" in workspace) endTask(task, failure("setup", `worktree.setup failed:\n${workspace.failed.output}`))
  const refresh = refresherOf(task, workspace)
  let setbacks = await refresh()
  // An install that fails before the child has changed anything is not the child's to mend.
  const failedAtStart = new Set(commit === base ? setbacks.map(({ key }) => key) : [])
  const work = await beginTenancy(workspace, { branch, base, keptFolder, message: commitMessage(state.task) })
  const watch = escapeWatch(task, checkout, keptFolder)
  const reported = new Set<Obstacle["kind"]>()
  /** Each conflicting file as the merge left it. */
  let conflicted = new Map<string, string>()

  const conflict = (files: string[]): CheckResult => {
    conflicted = new Map(files.map((file) => [file, versionOf(join(directory, file))]))
    return conflictFinding(task, files)
  }

  function handBack({ kind, paths }: Obstacle): CheckResult {
    if (kind === "conflict") return conflict(paths)
    const result = finding(
      task,
      "commit",
      fill(kind === "nested" ? nestedText : submoduleText, { paths: paths.join("\n") }),
    )
    const detail = `${paths.join(", ")}: changes inside another repository cannot land. Run the task without isolate.`
    if (reported.has(kind)) endTask(task, failure("landing", detail))
    reported.add(kind)
    return result
  }

  task.beforeChange = async (paths, command) => {
    if (command !== undefined) await watch.beforeShell()
    const written = [...paths, ...codeWrittenBy(command ?? "")].map((path) =>
      resolve(sameFolderIn(directory, task), path),
    )
    await noteNamed(work, written)
  }

  return {
    directory: sameFolderIn(directory, task),
    changes: landing.changes,
    close: landing.close,
    afterStep: watch.afterStep,
    hints: () => describeSetbacks(setbacks),
    tidy: () => tidy(work),
    beforeTurn: () => beginTurn(work),
    fingerprint: () => git(checkout, ["rev-parse", `refs/heads/${branch}^{tree}`]),

    async collect() {
      await Promise.all([watch.afterStep(), endProcessesIn(directory)])
      const untouched = (file: string): boolean => conflicted.get(file) === versionOf(join(directory, file))
      const obstacle = await saveTurn(work, untouched)
      if (obstacle?.kind === "unresolved") return conflictFinding(task, obstacle.paths)
      await endTurn(work)
      return obstacle && handBack(obstacle)
    },

    async beforeChecks() {
      if (commandsOf(state.task).length === 0) return undefined
      setbacks = await refresh()
      const failed = setbacks.find(({ kind, key }) => kind === "install" && !failedAtStart.has(key))
      return failed && finding(task, failed.name, failed.output)
    },

    async deliver() {
      const refused = await landing.land()
      if (!refused) return undefined
      // The child mends it on the merged tree, so its workspace gets what landed meanwhile.
      const conflicts = await catchUp(work, await git(checkout, ["rev-parse", target]))
      if (conflicts.length > 0) return conflict(conflicts)
      return refused.result === "rejected" ? refused.check : conflictFinding(task, refused.files)
    },

    async [Symbol.asyncDispose]() {
      if (live.abandoned) return
      await Promise.all([watch.afterStep(), endProcessesIn(directory)])
      await endTenancy(work)
    },
  }
}
