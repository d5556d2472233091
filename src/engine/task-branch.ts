import { checkoutOf } from "../base/project.ts"
import { createBranch, deleteBranch } from "../git/branches.ts"
import { commitOf, currentRef, gitList, isAncestor } from "../git/git.ts"
import type { LandingPlace, TaskBranch } from "../run/events.ts"
import type { TaskState } from "../run/fold.ts"
import { branchOnly, type Changes, type Task } from "../run/task.ts"
import { keptFolder } from "../workspace/kept.ts"
import { recoverWork } from "../workspace/leasing.ts"
import { isOldWorktree, removeOldWorktree } from "../workspace/old-worktrees.ts"
import { finding } from "./attempt/checks.ts"
import { endTask, failure, type LiveTask, record } from "./live.ts"
import { keptNotices } from "./report/notices.ts"

/** The checkout and branch that isolated work in this folder lands on. Throws when there is none. */
export async function landingPlace(directory: string): Promise<LandingPlace> {
  const checkout = checkoutOf(directory)
  if (!Bun.which("git")) throw new Error("isolate needs git, which is not on PATH. Run the tasks without it.")
  if (!checkout)
    throw new Error(`isolate needs a git repository, and ${directory} is not in one. Run the tasks without it.`)
  if (!(await commitOf(checkout, "HEAD"))) {
    throw new Error("isolate needs a commit to start from, and this repository has none. Run the tasks without it.")
  }
  return { checkout, target: await currentRef(checkout) }
}

export function commitMessage(task: Task): string {
  return task.isolate?.message ?? task.description ?? `Complete task ${task.id}`
}

/** Gives a task its branch: the one it had, with all its work on it, or a new one at the user's tip. */
export async function openBranch(task: LiveTask): Promise<TaskBranch & { keptFolder: string }> {
  const { live, state } = task
  const place = live.run.landing as LandingPlace
  const name = safeName(state.task.id)
  await refuseUncommittedNeeds(task, place)
  await rescueWork(state)
  const earlier = { keptFolder: keptFolder(live.run.id, name), ...state.workspace }
  if (state.workspace && (await commitOf(state.workspace.checkout, `refs/heads/${state.workspace.branch}`))) {
    return { ...state.workspace, ...earlier }
  }

  const base = await commitOf(place.checkout, place.target)
  if (!base) throw new Error(`${place.target} no longer exists`)
  const branch = await createBranch(place.checkout, state.task.isolate?.branch ?? `ultra/${live.run.id}/${name}`, base)
  const workspace = { ...earlier, ...place, branch, base }
  record(live, { type: "workspace", task: state.task.id, workspace })
  if (earlier.branch && state.answerStands) {
    finding(task, "branch", "The branch with the earlier work is gone. Do the task again.")
  }
  return workspace
}

/** Removes a task's branch unless it holds work that did not land, and says where the task's work is. */
export async function closeBranch(state: TaskState): Promise<Changes> {
  await rescueWork(state)
  const { checkout, branch, base, target, keptFolder } = state.workspace as TaskBranch
  const tip = await commitOf(checkout, `refs/heads/${branch}`)
  const holdsWork = tip && tip !== base && !(await isAncestor(checkout, tip, target))
  if (tip && !holdsWork) await deleteBranch(checkout, branch)
  return { ...branchOnly(holdsWork ? branch : undefined), notices: await keptNotices(keptFolder) }
}

/** Moves to the branch what a dead process left in the task's folder. */
async function rescueWork({ workspace, task, spans, answerStands }: TaskState): Promise<void> {
  if (!workspace?.directory) return
  const { directory, branch } = workspace
  if (!isOldWorktree(directory)) return recoverWork(directory, branch)
  // By then the child's work is committed, and anything else is what a check left.
  const isSaved = answerStands && spans.findLast(({ phase }) => phase !== "queued")?.phase !== "working"
  const message = `Unfinished: ${commitMessage(task).split("\n")[0]}`
  await removeOldWorktree({ ...workspace, directory }, isSaved ? undefined : message)
}

/** A workspace starts from a commit, so it would lack what a need wrote in the shared checkout. */
async function refuseUncommittedNeeds(task: LiveTask, { checkout }: LandingPlace): Promise<void> {
  const { tasks } = task.live.run
  const needs = task.state.task.needs.flatMap((id) => tasks.get(id)?.items ?? [id]).map((id) => tasks.get(id))
  const files = needs.flatMap((need) => (need?.task.isolate ? [] : (need?.outcome?.changes?.files ?? [])))
  if (files.length === 0) return
  const status = await gitList(checkout, ["status", "-z", "--no-renames", "--untracked-files=all"])
  const missing = status.map((entry) => entry.slice(3)).filter((file) => files.includes(file))
  if (missing.length === 0) return
  const detail = `its needs left ${missing.join(", ")} uncommitted, which a workspace would lack. Isolate both tasks or neither.`
  endTask(task, failure("setup", detail))
}

/** Fit for a branch and a folder on any system. The hash keeps ids that differ only in dropped characters apart. */
export function safeName(id: string): string {
  if (/^[a-z0-9][a-z0-9_-]{0,39}$/.test(id)) return id
  const readable =
    id
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join("-")
      .slice(0, 30) ?? "task"
  return `${readable}-${Bun.hash.crc32(id).toString(36)}`
}
