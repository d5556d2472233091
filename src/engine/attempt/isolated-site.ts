import { join, resolve } from "node:path"
import nestedText from "../../../rules/tasks/nested-repository.md" with { type: "text" }
import submoduleText from "../../../rules/tasks/submodule.md" with { type: "text" }
import { fill } from "../../base/template.ts"
import { git } from "../../git/git.ts"
import { differencesBetween } from "../../git/trees.ts"
import { tipAfter } from "../../landing/tips.ts"
import type { CheckResult, TaskBranch } from "../../run/events.ts"
import { type Candidate, commandsOf, failure } from "../../run/task.ts"
import { codeWrittenBy } from "../../workspace/environment/made.ts"
import type { Lease } from "../../workspace/leases.ts"
import { endProcessesIn, leaseWorkspace } from "../../workspace/leasing.ts"
import { catchUp, type Obstacle, putBack, saveTurn, tidy } from "../../workspace/saving.ts"
import { beginTenancy, beginTurn, endTenancy, endTurn, noteNamed } from "../../workspace/tenancy.ts"
import { tryStartingTree } from "../evidence/starting-tree.ts"
import { customsOf, landsAsCommit } from "../landing/commits.ts"
import { endTask, isAbandoned, type LiveTask, notice, record, recordAhead } from "../live.ts"
import { candidateOf, changesOn, commitMessage, openBranch } from "../task-branch.ts"
import { conflictFinding, finding } from "./checks.ts"
import { describeSetbacks, refresherOf } from "./dependencies.ts"
import { escapeWatch } from "./escape-watch.ts"
import { versionOf } from "./file-versions.ts"
import { admitWorker, attemptsAt } from "./loop.ts"
import { protectedIn, restoredHint, restoredNotice } from "./protected-files.ts"
import type { Attempts, Site } from "./site.ts"
import { lackNotices, readyForCommands, sameFolderIn } from "./task-workspace.ts"

/** The task loop in a workspace, which the task keeps until its work has landed. */
export async function attemptsInWorkspace(task: LiveTask): Promise<Attempts> {
  const worker = await admitWorker(task)
  const branch = await openBranch(task)
  const { base, commit } = await candidateOf(branch)
  await using opened = new AsyncDisposableStack()
  const lease = opened.use(await leaseWorkspace(task.live.app.project, branch.directory))
  recordAhead(task, {
    type: "workspace",
    task: task.state.task.id,
    workspace: { ...branch, directory: lease.directory },
  })
  const tried = tryStartingTree(task, async () => base)
  const site = opened.use(await isolatedSite(task, lease, branch, { base, commit }))
  await tried
  const attempt = attemptsAt(task, site, worker)
  const held = opened.move()
  return {
    next: () => attempt().then(() => candidateOf(task.state.workspace as TaskBranch)),
    sendBack: site.sendBack,
    [Symbol.asyncDispose]: () => held.disposeAsync(),
  }
}

async function isolatedSite(
  task: LiveTask,
  lease: Lease,
  taskBranch: TaskBranch & { keptFolder: string },
  { base, commit }: Candidate,
): Promise<Site & Omit<Attempts, "next">> {
  const { checkout, branch, keptFolder } = taskBranch
  const { live, state } = task
  const { directory } = lease
  const own = sameFolderIn(directory, live.run)
  const visible = (await differencesBetween(checkout, base, commit)).map(({ path }) => path)
  const workspace = await readyForCommands(task, lease, { checkout, head: { commit, branch }, visible })
  if ("failed" in workspace) endTask(task, failure("setup", `worktree.setup failed:\n${workspace.failed.output}`))
  for (const lack of lackNotices(task, workspace)) notice(task, lack)
  const refresh = refresherOf(task, workspace)
  let setbacks = await refresh()
  // An install that fails before the child has changed anything is not the child's to mend.
  const failedAtStart = new Set(commit === base ? setbacks.map(({ key }) => key) : [])
  const work = await beginTenancy(workspace, { branch, base, keptFolder, message: commitMessage(state.task) })
  const watch = escapeWatch(task, checkout, keptFolder)
  const reported = new Set<Obstacle["kind"]>()
  /** Each conflicting file as the merge left it. */
  let conflicted = new Map<string, string>()
  let restored: string[] = []

  const conflict = (files: string[]): CheckResult => {
    conflicted = new Map(files.map((file) => [file, versionOf(join(directory, file))]))
    return conflictFinding(task, files)
  }

  /** Once the branch has caught up. History would not tell any more if the user dropped that commit. */
  function noteBase(): void {
    const workspace = state.workspace as TaskBranch
    if (work.base !== base && work.base !== workspace.base)
      record(live, { type: "workspace", task: state.task.id, workspace: { ...workspace, base: work.base } })
  }

  function handBack({ kind, paths }: Obstacle): CheckResult {
    if (kind === "conflict") return conflict(paths)
    const output = `Changes inside another repository cannot land: ${paths.join(", ")}`
    const result = finding(task, "merge", output, fill(kind === "nested" ? nestedText : submoduleText))
    const detail = `${output}. To make them in the checkout, start a new task with neither isolate nor session.`
    if (reported.has(kind)) endTask(task, failure("landing", detail))
    reported.add(kind)
    return result
  }

  async function beforeChange(paths: string[], command?: string): Promise<void> {
    if (command !== undefined) await watch.beforeShell()
    const written = [...paths, ...codeWrittenBy(command ?? "")].map((path) => resolve(own, path))
    await noteNamed(work, written)
  }

  return {
    directory: own,
    subjects: landsAsCommit(task) && !state.task.isolate?.message ? (await customsOf(task)).subjects : undefined,
    changes: () => changesOn(state.workspace as TaskBranch),
    beforeChange,
    afterStep: watch.afterStep,
    hints: () => [...describeSetbacks(setbacks), ...restoredHint(restored)],
    tidy: () => tidy(work),
    beforeTurn: () => beginTurn(work),
    fingerprint: () => git(checkout, ["rev-parse", `refs/heads/${branch}^{tree}`]),

    async collect() {
      await Promise.all([watch.afterStep(), endProcessesIn(directory)])
      const untouched = (file: string): boolean => conflicted.get(file) === versionOf(join(directory, file))
      const obstacle = await saveTurn(work, untouched)
      if (obstacle?.kind === "unresolved") return conflictFinding(task, obstacle.paths)
      if (obstacle?.kind !== "conflict") noteBase()
      restored = obstacle?.kind === "conflict" ? [] : await putBack(work, protectedIn(live.run, state.task))
      if (restored.length > 0) notice(task, restoredNotice(restored))
      await endTurn(work)
      return obstacle && handBack(obstacle)
    },

    async beforeChecks() {
      if (commandsOf(state.task).length === 0) return undefined
      setbacks = await refresh()
      const failed = setbacks.find(({ kind, key }) => kind === "install" && !failedAtStart.has(key))
      return failed && finding(task, failed.name, failed.output)
    },

    async sendBack(refused) {
      // The child mends it on the merged tree, so its workspace gets what landed meanwhile.
      const conflicts = await catchUp(work, await tipAfter(taskBranch, work.base))
      if (conflicts.length > 0) return conflict(conflicts)
      noteBase()
      return refused.result === "rejected" ? refused.check : undefined
    },

    async [Symbol.asyncDispose]() {
      if (isAbandoned(live)) return
      await Promise.all([watch.afterStep(), endProcessesIn(directory)])
      await endTenancy(work)
    },
  }
}
