import { commitOf, git, tryGit } from "./git.ts"
import { withLock } from "./lock.ts"

/** Creates a branch with this name, or with a number added when it is taken, and gives the name. */
export async function createBranch(checkout: string, wanted: string, commit: string): Promise<string> {
  for (let number = 1; ; number++) {
    const name = number === 1 ? wanted : `${wanted}-${number}`
    const { ok, stderr } = await tryGit(checkout, ["update-ref", `refs/heads/${name}`, commit, ""])
    if (ok) return name
    if (await commitOf(checkout, `refs/heads/${name}`)) continue
    // Git cannot hold `ultra/x` beside a branch named `ultra`.
    if (wanted.includes("/")) return createBranch(checkout, wanted.replace("/", "-"), commit)
    throw new Error(`Cannot create ${name}: ${stderr.trim()}`)
  }
}

/** In any worktree of the repository. */
export async function isCheckedOut(checkout: string, branch: string): Promise<boolean> {
  return (await ofEachWorktree(checkout, "branch")).includes(`refs/heads/${branch}`)
}

/** The folders of all the repository's worktrees, the main one too. */
export function worktreesOf(checkout: string): Promise<string[]> {
  return ofEachWorktree(checkout, "worktree")
}

async function ofEachWorktree(checkout: string, field: string): Promise<string[]> {
  const lines = (await git(checkout, ["worktree", "list", "--porcelain"])).split("\n")
  return lines.flatMap((line) => (line.startsWith(`${field} `) ? [line.slice(field.length + 1)] : []))
}

/** A branch that the user has checked out stays. */
export async function deleteBranch(checkout: string, branch: string): Promise<void> {
  if (await isCheckedOut(checkout, branch)) return
  // Each removal locks the one file of packed refs, and git gives up on that lock after a second.
  await withLock(checkout, "branches", () => git(checkout, ["update-ref", "-d", `refs/heads/${branch}`]))
}
