// Finds where else work is that an undo takes out: staged, or in commits that the user made of it.
import { listed } from "../../base/format.ts"
import { commitOf, currentRef, git } from "../../git/git.ts"
import type { Store } from "../../git/store.ts"
import { pathsOf, reversed } from "../../git/trees.ts"
import { mergerOn } from "../../landing/merge.ts"
import { indexMove, stagedTree } from "../../landing/plans.ts"
import { branchName } from "../../run/result.ts"
import type { Run } from "../../run/state.ts"
import type { Range } from "../../run/task.ts"
import { filesOf, type Piece } from "./pieces.ts"

const MAX_BRANCHES = 20

/** The user's index without the work, where they have staged it. `left` names the files that it cannot be taken out of. */
export async function unstaging(store: Store, pieces: Piece[]): Promise<{ index?: Range; left: string[] }> {
  const [from, head] = await Promise.all([stagedTree(store), commitOf(store.checkout, "HEAD")])
  const staged = new Set(head ? pathsOf(await store.differences(head, from)) : [])
  if (!head || !filesOf(pieces).some((file) => staged.has(file))) return { left: [] }
  const merger = await mergerOn(store, from)
  const left: string[] = []
  for (const piece of pieces.toReversed()) {
    const differences = reversed(piece.differences).filter(({ path }) => staged.has(path))
    const { conflicts } = await merger.add({ differences })
    if (conflicts.length > 0)
      await merger.add({ differences: differences.filter(({ path }) => !conflicts.includes(path)) })
    left.push(...conflicts)
  }
  const to = await merger.tree()
  return { index: to === from ? undefined : await indexMove(store, { from, to }, head), left }
}

/** A sentence that names the branches to which the work was committed since the run began, `except` some. */
export async function leftInCommits(
  store: Store,
  run: Run,
  pieces: Piece[],
  except: string[],
): Promise<string | undefined> {
  const { checkout } = store
  const args = [
    "for-each-ref",
    "--sort=-committerdate",
    `--count=${MAX_BRANCHES}`,
    "--format=%(committerdate:unix) %(refname)",
  ]
  const recent = (await git(checkout, [...args, "refs/heads"])).split("\n").flatMap((line) => {
    const [seconds, ref] = line.split(" ")
    return ref && Number(seconds) + 1 >= run.createdAt / 1000 ? [ref] : []
  })
  const ours = run.tasks
    .values()
    .flatMap(({ workspace }) => (workspace?.base ? [`refs/heads/${workspace.branch}`] : []))
  const refs = new Set([await currentRef(checkout), ...recent]).difference(new Set([...except, ...ours]))
  const holders: string[] = []
  for (const ref of refs) if (await holdsAny(store, ref, run.start, pieces)) holders.push(branchName(ref))
  return holders.length > 0
    ? `Commits on ${listed(holders)} still hold it. Revert those to take it out there.`
    : undefined
}

/** A file holds a change when it has changed since the start, and making that change in it again does nothing. */
async function holdsAny(store: Store, ref: string, start: string | undefined, pieces: Piece[]): Promise<boolean> {
  const [tip, base] = await Promise.all([commitOf(store.checkout, ref), start && commitOf(store.checkout, start)])
  if (!tip) return false
  const changed = new Set(base ? pathsOf(await store.differences(base, tip)) : filesOf(pieces))
  const lastOf = new Map(pieces.flatMap(({ differences }) => differences.map((file) => [file.path, file])))
  const differences = [...lastOf.values()].filter(({ path }) => changed.has(path))
  if (differences.length === 0) return false
  const merged = await (await mergerOn(store, tip)).add({ differences })
  const lacking = new Set([...pathsOf(merged.differences), ...merged.conflicts])
  return differences.some(({ path }) => !lacking.has(path))
}
