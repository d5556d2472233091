// The commit that holds a task's work on the line.
import { writeFile } from "node:fs/promises"
import { join, posix } from "node:path"
import hooksText from "../../../rules/tasks/hooks.md" with { type: "text" }
import { listed } from "../../base/format.ts"
import { asShellText } from "../../base/shell-syntax.ts"
import { fill } from "../../base/template.ts"
import { git } from "../../git/git.ts"
import { type Store, scratchIn } from "../../git/store.ts"
import { type Difference, pathsOf, SUBMODULE, type Version } from "../../git/trees.ts"
import { ignoredAmong } from "../../git/untracked.ts"
import { type Commit, makeCommit } from "../../landing/commits.ts"
import { destinationOf } from "../../landing/destination.ts"
import { type CommitRules, commitRulesOf, forwardHooks, hooksOf } from "../../landing/hooks.ts"
import { recentSubjects, subjectFor } from "../../landing/messages.ts"
import type { CheckResult } from "../../run/events.ts"
import { branchName } from "../../run/result.ts"
import type { Run } from "../../run/state.ts"
import { failure } from "../../run/task.ts"
import { leaseWorkspace } from "../../workspace/leasing.ts"
import { sendCommit } from "../../workspace/repository.ts"
import { runCommand } from "../commands.ts"
import { type Actor, endTask, type LiveTask } from "../live.ts"
import { refresherOf } from "../task/dependencies.ts"
import { readyForCommands } from "../task/task-workspace.ts"

/** False where the work arrives as uncommitted edits, or goes from a fleet worker back to its coordinator. */
export function landsAsCommits({ landing, kind }: Run): boolean {
  return landing !== undefined && destinationOf(landing).makesCommits && kind !== "fleet"
}

/** `change` makes `tree` of `parent`. Gives the commit, or what the repository's hooks have against it. */
export async function commitFor(
  task: LiveTask,
  change: Difference[],
  { tree, parent }: Pick<Commit, "tree" | "parent">,
): Promise<string | CheckResult> {
  const { live, state } = task
  const store = await live.store()
  if (!landsAsCommits(live.run)) {
    const moved = pathsOf(change.filter(({ after }) => after?.mode === SUBMODULE))
    const way = 'Continue the session with land: "commits".'
    if (moved.length > 0)
      endTask(task, failure("submodule", `only a commit can move the submodule ${listed(moved)}. ${way}`))
    const spared = await onlyIgnored(store, change)
    return store.asCommit(await store.withSide(tree, spared, "before"), parent)
  }
  const { isolate, description, prompt } = state.task
  const files = pathsOf(change)
  const authorship = { answer: state.report, description, prompt, files }
  const message = isolate?.message ?? subjectFor(authorship, await recentSubjects(store.checkout))
  const commit = { tree, parent, message, isMerge: isolate?.noFastForward }
  const rules = live.run.hooks && (await commitRulesOf(store.checkout))
  const hooked = rules && hooksOf(rules).length > 0 ? await throughHooks(task, rules, commit, files) : commit
  return "passed" in hooked ? hooked : makeCommit(store, hooked)
}

/** Runs the commit hooks in a workspace. They are the checkout's own, which no child can change, and may edit the commit. */
export async function throughHooks(
  task: Actor | LiveTask,
  rules: CommitRules,
  commit: Commit,
  files: string[],
): Promise<Commit | CheckResult> {
  const { live } = task
  const { target = "refs/heads/ultra/work" } = live.run.landing ?? {}
  const store = await live.store()
  const { tree, parent, message } = commit
  const head = {
    commit: await store.asCommit(tree, parent),
    branch: target === "HEAD" ? undefined : branchName(target),
  }
  await using lease = await leaseWorkspace(live.app.project)
  const { directory } = lease
  const workspace = await readyForCommands(task, lease, head, files)
  if ("failed" in workspace) return workspace.failed
  await refresherOf(task, workspace)()
  await git(directory, ["reset", "-q", "--soft", parent])
  const messageFile = join(directory, ".git", "message")
  await writeFile(messageFile, message)
  const settings = await forwardHooks(rules, join(directory, ".git", "users-hooks"))
  const args = [...settings.flatMap((setting) => ["-c", setting]), "commit", "-q", "-F", messageFile]
  const { passed, output } = await runCommand(
    task,
    `git ${args.map((arg) => asShellText(arg, "")).join(" ")}`,
    directory,
  )
  if (!passed) {
    const said = output.replaceAll(directory, ("state" in task && task.state.workspace?.directory) || ".")
    return { name: "git commit", passed, output: said, advice: fill(hooksText, { message }) }
  }
  const [made = "", edited = ""] = (await git(directory, ["log", "-1", "--format=%H%x00%B"])).split("\0")
  await sendCommit(directory, { checkout: store.checkout, store: store.folder }, made, parent)
  return { ...commit, tree: await store.treeOf(made), message: edited }
}

/**
 * The removals of untracked files that the same change makes git ignore. In a workspace those look tracked, so a child
 * takes them out of its index, and does not mean the user to lose them.
 */
async function onlyIgnored(store: Store, change: Difference[]): Promise<Difference[]> {
  const removals = change.filter(({ after }) => !after)
  const rules = change.filter(({ path, after }) => after && posix.basename(path) === ".gitignore")
  if (removals.length === 0 || rules.length === 0) return []
  await using scratch = await scratchIn(store)
  for (const { path, after } of rules) await Bun.write(join(scratch.path, path), await store.read(after as Version))
  const env = { GIT_DIR: await git(store.checkout, ["rev-parse", "--absolute-git-dir"]), GIT_WORK_TREE: "." }
  const ignored = new Set(await ignoredAmong(scratch.path, pathsOf(removals), env))
  return removals.filter(({ path }) => ignored.has(path))
}
