import { existsSync } from "node:fs"
import { rm, rmdir } from "node:fs/promises"
import { dirname, resolve } from "node:path"
import { removeTree } from "../base/folders.ts"
import { projectPointer } from "../base/project.ts"
import { commitOf, git, identityOf, tryGit } from "../git/git.ts"
import { stateOf } from "./pool.ts"
import { commitAll } from "./staging.ts"

type Worktree = { checkout: string; directory: string; branch: string; base: string; setupFiles?: string[] }

/** Journals may name a git worktree that was made for one task, in place of a folder of the pool. */
export function isOldWorktree(directory: string): boolean {
  return !existsSync(stateOf(directory))
}

/** Removes such a worktree. Given a message, it first commits the files there to the task's branch. */
export async function removeOldWorktree(worktree: Worktree, message?: string): Promise<void> {
  const { checkout, directory } = worktree
  // The pointer was written last, so a worktree without one was never worked in.
  if (message && existsSync(projectPointer(directory)) && existsSync(directory)) await save(worktree, message)
  await rm(projectPointer(directory), { force: true })
  for (const folder of [directory, `${directory}.merge`].filter((path) => existsSync(path))) {
    await removeTree(folder)
    // Never `git worktree prune`: it would also forget the user's own worktrees on a disk that is not mounted.
    await tryGit(checkout, ["worktree", "remove", "--force", "--force", "--", folder])
  }
  // It fails while other tasks of the run still have their worktrees there.
  await Promise.allSettled([rmdir(dirname(directory))])
}

async function save({ checkout, directory, branch, base, setupFiles = [] }: Worktree, message: string): Promise<void> {
  await rm(resolve(directory, await git(directory, ["rev-parse", "--git-path", "index.lock"])), { force: true })
  // Conflict markers must not be committed as if they were resolved; the next landing meets the conflict again.
  if (await commitOf(directory, "MERGE_HEAD")) return
  await commitAll(directory, { base, message, identity: await identityOf(checkout), leaveOut: setupFiles })
  await git(directory, ["update-ref", `refs/heads/${branch}`, "HEAD"])
}
