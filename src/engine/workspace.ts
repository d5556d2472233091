import { existsSync } from "node:fs"
import { mkdir, realpath, rm, rmdir, writeFile } from "node:fs/promises"
import { dirname, join, resolve } from "node:path"
import { checkoutOf, type Project, projectPointer } from "../base/project.ts"
import { commitAll } from "../git/commits.ts"
import { commitOf, currentRef, git, isAncestor } from "../git/git.ts"
import { scratchFolder } from "../git/landing.ts"
import { addWorktree, createBranch, deleteBranch, removeWorktree } from "../git/worktrees.ts"
import type { LandingPlace, Workspace } from "../journal/events.ts"
import type { TaskState } from "../journal/run.ts"
import type { Task } from "../journal/task.ts"
import { worktreesFolder } from "./folders.ts"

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

/** Names a task's worktree and makes its branch. With `earlier`, the same folder, since a session lives in it. */
export async function planWorkspace(
  runID: string,
  task: Task,
  place: LandingPlace,
  earlier?: Workspace,
): Promise<Workspace> {
  if (earlier && (await commitOf(earlier.checkout, `refs/heads/${earlier.branch}`))) return earlier
  const base = await commitOf(place.checkout, place.target)
  if (!base) throw new Error(`${place.target} no longer exists`)
  const name = safeName(task.id)
  const folder = earlier ? dirname(earlier.directory) : worktreesFolder(runID)
  await mkdir(folder, { recursive: true, mode: 0o700 })
  const branch = await createBranch(place.checkout, task.isolate?.branch ?? `ultra/${runID}/${name}`, base)
  return { ...place, branch, base, directory: earlier?.directory ?? join(await realpath(folder), name) }
}

/** The pointer is written last and removed first, so a worktree without one is not to be trusted. */
export function isCheckedOut(workspace: Workspace): boolean {
  return existsSync(projectPointer(workspace.directory)) && existsSync(workspace.directory)
}

export async function checkOut(workspace: Workspace, project: Project, prepare: () => Promise<void>): Promise<void> {
  await addWorktree(workspace.checkout, workspace.directory, { branch: workspace.branch })
  await prepare()
  await writeFile(projectPointer(workspace.directory), JSON.stringify(project))
}

/** Removes the worktree, with its unfinished work saved on the branch. Gives true when the branch was worth keeping. */
export async function dismantle(workspace: Workspace, unfinished?: TaskState): Promise<boolean> {
  const { checkout, directory, branch } = workspace
  if (unfinished && isCheckedOut(workspace)) await saveUnfinished(workspace, unfinished)
  await rm(projectPointer(directory), { force: true })
  await Promise.all([directory, scratchFolder(workspace)].map((folder) => removeWorktree(checkout, folder)))
  // It fails while other tasks of the run still have their worktrees there.
  await Promise.allSettled([rmdir(dirname(directory))])

  const tip = await commitOf(checkout, `refs/heads/${branch}`)
  if (!tip) return false
  if (tip !== workspace.base && !(await isAncestor(checkout, tip, workspace.target))) return true
  await deleteBranch(checkout, branch)
  return false
}

async function saveUnfinished(
  { directory, branch, setupFiles }: Workspace,
  { task, spans, answerStands }: TaskState,
): Promise<void> {
  // By then the child's work is committed, and anything else is what a check left.
  if (answerStands && spans.at(-1)?.phase !== "working") return
  // A killed git leaves its lock, and nothing else works in this worktree any more.
  await rm(resolve(directory, await git(directory, ["rev-parse", "--git-path", "index.lock"])), { force: true })
  // Conflict markers must not be committed as if they were resolved; the next landing meets the conflict again.
  if (await commitOf(directory, "MERGE_HEAD")) return
  await commitAll(directory, branch, `Unfinished: ${commitMessage(task).split("\n")[0]}`, setupFiles)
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
