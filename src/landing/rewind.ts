// Moves a branch for the user's own undo and apply, backwards too.
import { existsSync } from "node:fs"
import { listed } from "../base/format.ts"
import { isCheckedOut } from "../git/branches.ts"
import { uncommittedFiles } from "../git/changes.ts"
import { currentRef, git, gitList, gitPaths, pathInput, tryGit } from "../git/git.ts"
import type { Trees } from "../git/trees.ts"
import type { LandingPlace } from "../run/events.ts"
import { branchName } from "../run/result.ts"
import { unknownFilesUnder } from "./working-tree.ts"

/** By the file in git's folder that shows it. Each counts on the branch staying where it is. */
const UNDER_WAY = {
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
}

/** Whether a remote's branch or a tag leads to this commit, as far as the repository knows. */
export async function isPublished(checkout: string, commit: string): Promise<boolean> {
  return (
    (await git(checkout, ["for-each-ref", "--count=1", `--contains=${commit}`, "refs/remotes", "refs/tags"])) !== ""
  )
}

/** Throws, naming the files, if uncommitted work is in the way. Otherwise gives the step that makes the move. */
export async function prepareMove(
  trees: Trees,
  { checkout, target }: LandingPlace,
  from: string,
  to: string,
): Promise<() => Promise<void>> {
  const marks = await gitPaths(checkout, Object.keys(UNDER_WAY))
  const underWay = Object.values(UNDER_WAY).find((_, index) => existsSync(marks[index] as string))
  if (underWay) throw new Error(`A ${underWay} is under way. Finish or abort it first.`)
  const moveRef = async (): Promise<void> =>
    void (await git(checkout, ["update-ref", "-m", "opencode-ultra", target, to, from]))
  if ((await currentRef(checkout)) !== target) {
    if (target !== "HEAD" && !(await isCheckedOut(checkout, branchName(target)))) return moveRef
    throw new Error(`${branchName(target)} is not checked out here. Go to where it is.`)
  }
  const change = await trees.differences(from, to)
  const uncommitted = new Set((await uncommittedFiles(checkout)).map(({ path }) => path))
  const staged = new Set(await gitList(checkout, ["diff", "--cached", "-z", "--name-only", "--no-renames"]))
  const unlikeGoal = new Set((await trees.differences(to, await trees.snapshot())).map(({ path }) => path))
  // OpenCode's own /undo leaves the files as they will be, under the commits.
  const ready = change.map(({ path }) => path).filter((path) => !unlikeGoal.has(path) && !staged.has(path))
  const rest = change.filter(({ path }) => !ready.includes(path))
  const inTheWay = new Set([
    ...rest.map(({ path }) => path).filter((path) => uncommitted.has(path)),
    ...(await unknownFilesUnder(checkout, rest)),
  ])
  if (inTheWay.size > 0) throw new Error(`Uncommitted work is in the way: ${listed([...inTheWay])}. Commit it first.`)

  return async () => {
    await git(checkout, ["update-index", "--add", "--remove", "-z", "--stdin"], pathInput(ready))
    await tryGit(checkout, ["update-index", "-q", "--refresh"])
    await git(checkout, ["read-tree", "-m", "-u", from, to])
    await moveRef().catch(async (error) => {
      await git(checkout, ["read-tree", "-m", "-u", to, from])
      throw error
    })
  }
}
