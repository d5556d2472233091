import { join } from "node:path"
import { createBranch } from "../git/branches.ts"
import { git, gitList } from "../git/git.ts"
import { withoutLeftOut } from "./history.ts"
import type { Kept } from "./kept.ts"
import { below } from "./paths.ts"
import { type Repository, sendCommit } from "./repository.ts"
import type { Work } from "./work.ts"

/** Gives a branch to each commit or stash of the child's that neither its saved work nor a ref of the user's leads to. */
export async function keepLeftCommits(work: Work, { path, commit }: Repository, kept: Kept): Promise<void> {
  const [directory, theirs] = [join(work.directory, path), join(work.checkout, path)]
  const store = path ? undefined : work.store
  const known = ["--not", commit, ...(path ? [] : [work.published]), "--remotes", "--alternate-refs"]
  const lines = (await git(directory, ["rev-list", "--parents", "--reflog", ...known])).split("\n").filter(Boolean)
  if (lines.length === 0) return
  const commits = lines.map((line) => line.split(" ") as [string, ...string[]])
  const superseded = new Set([...commits.flatMap(([, ...parents]) => parents), ...(await amendedIn(directory))])
  for (const [original] of commits.filter(([own]) => !superseded.has(own))) {
    const tip = await withoutLeftOut(directory, original, { base: commit, leaveOut: below(path, work.leaveOut) })
    if (!(await git(directory, ["rev-list", "-1", tip, ...known]))) continue
    await sendCommit(directory, { checkout: theirs, store }, tip, commit)
    kept.branches.push({
      kind: "left",
      path,
      store,
      name: await createBranch(store ?? theirs, `${work.branch}-left`, tip),
    })
  }
}

/** The commits that `git commit --amend` replaced, and that HEAD never came back to. */
async function amendedIn(directory: string): Promise<string[]> {
  const entries = await gitList(directory, ["log", "-z", "--walk-reflogs", "--format=%H %gs", "HEAD", "--"])
  const commits = entries.map((entry) => entry.slice(0, entry.indexOf(" ")))
  const isAmended = (index: number): boolean => /^\w+ commit \(amend\)/.test(entries[index - 1] ?? "")
  return commits.filter((commit, index) => isAmended(index) && commits.indexOf(commit) === index)
}
