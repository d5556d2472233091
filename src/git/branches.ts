import { git, LOCK_WAIT_MS } from "./git.ts"

/** This name, or the nearest that a new branch can have. */
export async function freeBranchName(checkout: string, wanted: string): Promise<string> {
  const taken = (await git(checkout, ["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"])).split("\n")
  let stem = wanted
  // Git cannot hold `ultra/x` beside a branch named `ultra`.
  while (taken.some((other) => stem.startsWith(`${other}/`))) stem = stem.replace("/", "-")
  for (let number = 1; ; number++) {
    const name = number === 1 ? stem : `${stem}-${number}`
    if (!taken.some((other) => other === name || other.startsWith(`${name}/`))) return name
  }
}

/** Creates a branch with this name or the nearest free one, and gives the name. */
export async function createBranch(checkout: string, wanted: string, commit: string): Promise<string> {
  const name = await freeBranchName(checkout, wanted)
  await git(checkout, ["update-ref", `refs/heads/${name}`, commit, ""])
  return name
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

/** Deletes a branch, unless it has left `tip`. */
export async function deleteBranch(checkout: string, branch: string, tip: string): Promise<void> {
  if (await isCheckedOut(checkout, branch)) throw new Error(`The branch ${branch} is checked out.`)
  // Each removal locks the one file of packed refs, for which git by itself waits only a second.
  const options = { settings: [`core.packedRefsTimeout=${LOCK_WAIT_MS}`] }
  await git(checkout, ["update-ref", "-d", `refs/heads/${branch}`, tip], options)
}
