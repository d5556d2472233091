// Reads what earlier releases left: each task's work on a branch of the user's, from which it landed by itself.
import { existsSync } from "node:fs"
import { rm, rmdir } from "node:fs/promises"
import { dirname, resolve } from "node:path"
import { removeTree } from "../../base/folders.ts"
import { projectPointer } from "../../base/project.ts"
import { deleteBranch, isCheckedOut } from "../../git/branches.ts"
import { commitOf, git, identityOf, isAncestor, tryGit } from "../../git/git.ts"
import type { Store } from "../../git/store.ts"
import { pathsOf, SNAPSHOT_MESSAGE } from "../../git/trees.ts"
import type { RunEvent, TaskBranch } from "../../run/events.ts"
import { placeOf } from "../../run/result.ts"
import type { Run, TaskState } from "../../run/state.ts"
import type { Candidate, Range } from "../../run/task.ts"
import { stateOf } from "../../workspace/pool.ts"
import { commitAll } from "../../workspace/staging.ts"
import { safeName } from "../folders.ts"

/** Its base is the latest state of the user's that the branch has taken in. */
export async function workOnBranch({ checkout, target, branch, base }: TaskBranch): Promise<Candidate | undefined> {
  const commit = await commitOf(checkout, `refs/heads/${branch}`)
  if (!commit || !base) return undefined
  const [snapshot, shared] = await Promise.all([
    git(checkout, ["rev-list", "-1", "--topo-order", `--grep=^${SNAPSHOT_MESSAGE}$`, commit, `^${base}`]),
    tryGit(checkout, ["merge-base", target, commit]),
  ])
  const [known, merged] = [snapshot || base, shared.stdout.trim()]
  const isBetter =
    shared.ok && ((await isAncestor(checkout, known, merged)) || !(await isAncestor(checkout, known, commit)))
  return { base: isBetter ? merged : known, commit }
}

/** We moved such a branch with no message for the reflog, and every command of the user's leaves one. */
export async function isOnlyOurs({ checkout, branch }: Pick<TaskBranch, "checkout" | "branch">): Promise<boolean> {
  const { stdout } = await tryGit(checkout, ["reflog", "--format=%gs", `refs/heads/${branch}`, "--"])
  return stdout.trim() === ""
}

export async function removeSpentBranch(workspace: TaskBranch): Promise<void> {
  const { checkout, branch } = workspace
  const tip = await commitOf(checkout, `refs/heads/${branch}`)
  if (tip && (await isOnlyOurs(workspace)) && !(await isCheckedOut(checkout, branch)))
    await deleteBranch(checkout, branch, tip)
}

/** The events for the landings that reached the user and not the journal. On a full disk, refs announced those. */
export async function unrecordedLandings(store: Store, run: Run): Promise<RunEvent[]> {
  const { checkout } = store
  const events: RunEvent[] = []
  for (const state of run.tasks.values()) {
    if (state.outcome || state.landed || !state.task.isolate) continue
    const markers = ["from", "to"].map((end) => `refs/ultra-landing/${run.id}/${safeName(state.task.id)}/${end}`)
    const [from, to] = await Promise.all(markers.map((marker) => commitOf(checkout, marker)))
    const range = from && to ? { from, to } : state.advancing
    const isNew = range && !state.landings.some((landing) => landing.to === range.to)
    if (isNew && (await hasArrived(store, run, state, range)))
      events.push({ type: "landed", task: state.task.id, ...range })
    if (to) await git(checkout, ["update-ref", "--stdin"], { input: markers.map((ref) => `delete ${ref}\n`).join("") })
  }
  return events
}

async function hasArrived(store: Store, run: Run, state: TaskState, { from, to }: Range): Promise<boolean> {
  const { target, land } = placeOf(run, state)
  if (land !== "changes") return isAncestor(store.checkout, to, target)
  // If only some of the files were written, merging again brings just the rest.
  const differing = new Set(pathsOf(await store.differences(to, (await store.snapshot()).tree)))
  return (await store.differences(from, to)).every(({ path }) => !differing.has(path))
}

/** The first release made a git worktree for each task, in place of a folder of the pool. */
export function isOldWorktree({ directory, base }: TaskBranch): boolean {
  return Boolean(base && directory && !existsSync(stateOf(directory)))
}

/** Removes such a worktree. Given a message, it first commits the files there to the task's branch. */
export async function removeOldWorktree(workspace: TaskBranch, message?: string): Promise<void> {
  const { checkout, directory = "", branch, base = "", setupFiles: leaveOut = [] } = workspace
  // The pointer was written last, so a worktree without one was never worked in.
  if (message && existsSync(projectPointer(directory)) && existsSync(directory)) {
    await rm(resolve(directory, await git(directory, ["rev-parse", "--git-path", "index.lock"])), { force: true })
    // Conflict markers must not be committed as if they were resolved; the next merge meets the conflict again.
    if (!(await commitOf(directory, "MERGE_HEAD"))) {
      await git(directory, ["checkout", "-q", "--detach"])
      await commitAll(directory, { base, message, identity: await identityOf(checkout), leaveOut })
      await git(directory, ["update-ref", `refs/heads/${branch}`, "HEAD"])
    }
  }
  await rm(projectPointer(directory), { force: true })
  for (const folder of [directory, `${directory}.merge`].filter((path) => existsSync(path))) {
    await removeTree(folder)
    // Never `git worktree prune`: it would also forget the user's own worktrees on a disk that is not mounted.
    await tryGit(checkout, ["worktree", "remove", "--force", "--force", "--", folder])
  }
  // It fails while other tasks of the run still have their worktrees there.
  await Promise.allSettled([rmdir(dirname(directory))])
}
