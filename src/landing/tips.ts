// What work starts from and is measured against. History cannot tell, since landings are squashed and users rewrite it.
import { commitOf, git, isAncestor, tryGit } from "../git/git.ts"
import { SNAPSHOT_MESSAGE, treesOf } from "../git/trees.ts"
import type { LandingPlace, TaskBranch } from "../run/events.ts"

/** What the user has now, as a commit: the branch's tip or, for `changes`, the working tree. */
export async function tipOf({ checkout, target, land }: LandingPlace): Promise<string> {
  const tip = await commitOf(checkout, land === "changes" ? "HEAD" : target)
  if (!tip) throw new Error(`${target} no longer exists`)
  if (land !== "changes") return tip
  const trees = await treesOf(checkout)
  const [now, committed] = await Promise.all([trees.snapshot(), trees.treeOf(tip)])
  return now === committed ? tip : trees.asCommit(now, tip)
}

/** A commit with the tip's files that follows from `base`, so that merging it brings in just what changed since. */
export async function tipAfter(place: LandingPlace, base: string): Promise<string> {
  const tip = await tipOf(place)
  if (await isAncestor(place.checkout, base, tip)) return tip
  const trees = await treesOf(place.checkout)
  return trees.asCommit(await trees.treeOf(tip), base)
}

/** The latest state of the user's that a commit on a task's branch has taken in. All after it is the task's own. */
export async function baseOf({ checkout, target, base }: TaskBranch, commit: string): Promise<string> {
  const [snapshot, shared] = await Promise.all([
    git(checkout, ["rev-list", "-1", "--topo-order", `--grep=^${SNAPSHOT_MESSAGE}$`, commit, `^${base}`]),
    tryGit(checkout, ["merge-base", target, commit]),
  ])
  const [known, merged] = [snapshot || base, shared.stdout.trim()]
  if (!shared.ok || merged === known) return known
  // A fleet worker is given a base that the work so far does not have yet.
  const isBetter = (await isAncestor(checkout, known, merged)) || !(await isAncestor(checkout, known, commit))
  return isBetter ? merged : known
}
