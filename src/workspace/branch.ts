// The task's branch in the user's repository, which the user may check out or commit to at any time.

import { createBranch, isCheckedOut } from "../git/branches.ts"
import { commitOf, git, isAncestor } from "../git/git.ts"
import type { Kept } from "./kept.ts"
import { sendCommit } from "./repository.ts"
import type { Work } from "./work.ts"

/** The branch's tip, if the user has put it where the workspace's HEAD does not lead. */
export async function addedByUser({ checkout, directory, branch, published }: Work): Promise<string[]> {
  const tip = await commitOf(checkout, `refs/heads/${branch}`)
  return !tip || tip === published || (await isAncestor(directory, tip, "HEAD")) ? [] : [tip]
}

/** Their content lands in the task's one commit, which would leave the commits themselves on no branch. */
export async function keepAddedByUser(work: Work, kept: Kept): Promise<void> {
  for (const tip of await addedByUser(work)) {
    kept.branches.push({
      kind: "users",
      path: "",
      name: await createBranch(work.checkout, `${work.branch}-yours`, tip),
    })
  }
}

/** Moves the branch to the workspace's HEAD. Throws rather than move it under the user or drop a commit of theirs. */
export async function updateBranch(work: Work): Promise<void> {
  const { directory, checkout, branch } = work
  const [head, tip] = await Promise.all([
    git(directory, ["rev-parse", "HEAD"]),
    commitOf(checkout, `refs/heads/${branch}`),
  ])
  if (head !== tip) {
    if ((await isCheckedOut(checkout, branch)) || (await addedByUser(work)).length > 0) {
      throw new Error(`The user has taken up the branch ${branch}, so the task's work cannot be saved on it.`)
    }
    await sendCommit(directory, checkout, head)
    await git(checkout, ["update-ref", `refs/heads/${branch}`, head, tip ?? ""])
  }
  work.published = head
}
