import { writeFile } from "node:fs/promises"
import { join } from "node:path"
import hooksText from "../../../rules/tasks/hooks.md" with { type: "text" }
import { listed } from "../../base/format.ts"
import { asShellText } from "../../base/shell-syntax.ts"
import { fill } from "../../base/template.ts"
import { commitTree, git, isAncestor } from "../../git/git.ts"
import { type Difference, differencesBetween, treesOf, type Version } from "../../git/trees.ts"
import type { Entry } from "../../landing/batch.ts"
import { type Ceremony, ceremonyOf, forwardHooks, skippedNotice } from "../../landing/hooks.ts"
import { recentSubjects, subjectFor } from "../../landing/messages.ts"
import { movedSubmodules, onlyIgnored } from "../../landing/working-tree.ts"
import type { TaskBranch } from "../../run/events.ts"
import { branchName } from "../../run/result.ts"
import type { Candidate } from "../../run/task.ts"
import { leaseWorkspace } from "../../workspace/leasing.ts"
import { sendCommit } from "../../workspace/repository.ts"
import { refresherOf } from "../attempt/dependencies.ts"
import { readyForCommands } from "../attempt/task-workspace.ts"
import { runCommand } from "../commands.ts"
import type { LiveRun, LiveTask } from "../live.ts"

const SIGNING_FAILED = /failed to sign|failed to write commit object/

type Customs = { ceremony: Ceremony; subjects: string[] }
type Commit = { tree: string; parents: string[]; message: string; files: string[] }

const customsByRun = new WeakMap<LiveRun, Promise<Customs>>()

/** How this repository's commits are made, as it was when the run first asked. */
export function customsOf({ live, state }: LiveTask): Promise<Customs> {
  const { checkout } = state.workspace as TaskBranch
  const read = async (): Promise<Customs> => ({
    ceremony: await ceremonyOf(checkout),
    subjects: await recentSubjects(checkout),
  })
  const customs = customsByRun.get(live) ?? read()
  customsByRun.set(live, customs)
  return customs
}

/** False where the commit only carries the work: to the working tree, to a coordinator, or to a parent task. */
export function landsAsCommit({ live, state }: LiveTask): boolean {
  return state.workspace?.land !== "changes" && live.run.kind !== "fleet" && !live.parent?.state.workspace
}

export async function skippedCeremony(task: LiveTask): Promise<string | undefined> {
  return landsAsCommit(task) && !task.live.run.hooks ? skippedNotice((await customsOf(task)).ceremony) : undefined
}

/** The one commit that holds a candidate's work on top of `parent`. */
export async function commitFor(
  task: LiveTask,
  candidate: Candidate,
  tree: string,
  parent: string,
): ReturnType<Entry["commit"]> {
  const { checkout, land } = task.state.workspace as TaskBranch
  const change = await differencesBetween(checkout, parent, tree)
  if (land === "changes") return carrierOfEdits(task, change, tree, parent)
  const { isolate, description, prompt } = task.state.task
  const { ceremony, subjects } = await customsOf(task)
  const files = change.map(({ path }) => path)
  const message = isolate?.message ?? subjectFor({ answer: task.state.report, description, prompt, files }, subjects)
  // After a rewrite, a merge would bring back the commits that the user dropped.
  const isMerge = isolate?.noFastForward && (await isAncestor(checkout, candidate.base, parent))
  const parents = isMerge ? [parent, candidate.commit] : [parent]
  const hasCeremony = task.live.run.hooks && landsAsCommit(task) && (ceremony.hooks.length > 0 || ceremony.signs)
  return hasCeremony
    ? commitAsUser(task, ceremony, { tree, parents, message, files })
    : commitTree(checkout, tree, parents, message)
}

/** The index stays as it is, so what a child did only to the index must not become an edit. */
async function carrierOfEdits(
  task: LiveTask,
  change: Difference[],
  tree: string,
  parent: string,
): ReturnType<Entry["commit"]> {
  const { checkout } = task.state.workspace as TaskBranch
  const moved = movedSubmodules(change)
  if (moved.length > 0) {
    const reason = `only a commit can move the submodule ${listed(moved)}. Continue the session with land: "commits"`
    return { result: "blocked", reason }
  }
  const trees = await treesOf(checkout)
  const spared = (await onlyIgnored(trees, change)).map(({ path, before }): [string, Version | undefined] => [
    path,
    before,
  ])
  return trees.asCommit(await trees.changed(tree, spared), parent)
}

/** In a workspace, with the checkout's own hooks, so that a child cannot have changed them. */
async function commitAsUser(task: LiveTask, ceremony: Ceremony, commit: Commit): ReturnType<Entry["commit"]> {
  const { tree, parents, message, files } = commit
  const { checkout, target, directory: childs = "." } = task.state.workspace as TaskBranch
  const head = {
    commit: await commitTree(checkout, tree, parents, message),
    branch: target === "HEAD" ? undefined : branchName(target),
  }
  await using lease = await leaseWorkspace(task.live.app.project)
  const { directory } = lease
  const workspace = await readyForCommands(task, lease, { checkout, head, visible: files })
  if ("failed" in workspace) return { result: "rejected", check: workspace.failed }
  await refresherOf(task, workspace)()
  const [parent = "", merged] = parents
  await git(directory, ["reset", "-q", "--soft", parent])
  if (merged) await writeFile(join(directory, ".git", "MERGE_HEAD"), `${merged}\n`)
  const messageFile = join(directory, ".git", "message")
  const folder = join(directory, ".git", "users-hooks")
  await Promise.all([writeFile(messageFile, message), forwardHooks(ceremony, folder)])

  const args = [
    "-c",
    `core.hooksPath=${folder}`,
    "-c",
    `commit.gpgSign=${ceremony.signs}`,
    "commit",
    "-q",
    "-F",
    messageFile,
  ]
  const { passed, output } = await runCommand(
    task,
    `git ${args.map((arg) => asShellText(arg, "")).join(" ")}`,
    directory,
  )
  if (!passed && SIGNING_FAILED.test(output))
    return { result: "blocked", reason: `the commit could not be signed:\n${output}` }
  if (!passed) {
    const check = {
      name: "git commit",
      passed,
      output: output.replaceAll(directory, childs),
      advice: fill(hooksText, { message }),
    }
    return { result: "rejected", check }
  }
  const made = await git(directory, ["rev-parse", "HEAD"])
  await sendCommit(directory, checkout, made)
  return made
}
