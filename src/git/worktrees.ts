import { existsSync } from "node:fs"
import { mkdir, rm } from "node:fs/promises"
import { dirname } from "node:path"
import pLimit from "p-limit"
import { processWide } from "../base/process-wide.ts"
import { commitOf, git, tryGit } from "./git.ts"
import { withLock } from "./lock.ts"

const queue = processWide("worktree-records", () => pLimit(1))

/** Git reads every worktree's record when it adds or removes one, and fails on a record that is half written. */
function oneAtATime<T>(checkout: string, work: () => Promise<T>): Promise<T> {
  return queue(() => withLock(checkout, "worktrees", work))
}

/** Checks out a branch, or a commit with a detached HEAD, replacing whatever a crash left at that place. */
export async function addWorktree(
  checkout: string,
  directory: string,
  at: { branch: string } | { commit: string },
): Promise<void> {
  await removeWorktree(checkout, directory)
  await mkdir(dirname(directory), { recursive: true, mode: 0o700 })
  const what = "branch" in at ? ["--", directory, at.branch] : ["--detach", "--", directory, at.commit]
  await oneAtATime(checkout, () =>
    git(checkout, ["worktree", "add", "-q", "--force", "--force", "--no-checkout", ...what]),
  )
  await git(directory, ["reset", "-q", "--hard"])
}

/** Never `git worktree prune`: it would also forget the user's own worktrees on a disk that is not mounted. */
export async function removeWorktree(checkout: string, directory: string): Promise<void> {
  if (!existsSync(directory)) return
  await rm(directory, { recursive: true, force: true, maxRetries: 3 })
  await oneAtATime(checkout, () => tryGit(checkout, ["worktree", "remove", "--force", "--force", "--", directory]))
}

/** Creates a branch with this name, or with a number added when it is taken, and gives the name. */
export async function createBranch(checkout: string, wanted: string, commit: string): Promise<string> {
  for (let number = 1; ; number++) {
    const name = number === 1 ? wanted : `${wanted}-${number}`
    const { ok, stderr } = await tryGit(checkout, ["update-ref", `refs/heads/${name}`, commit, ""])
    if (ok) return name
    if (!(await commitOf(checkout, `refs/heads/${name}`))) throw new Error(`Cannot create ${name}: ${stderr.trim()}`)
  }
}

export async function deleteBranch(checkout: string, branch: string): Promise<void> {
  await oneAtATime(checkout, () => git(checkout, ["update-ref", "-d", `refs/heads/${branch}`]))
}
