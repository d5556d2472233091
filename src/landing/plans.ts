// Plans the moves that put work into the user's files or onto a branch, and that take it out again.
import { isCheckedOut } from "../git/branches.ts"
import { currentRef } from "../git/git.ts"
import { copyObjects, type Store } from "../git/store.ts"
import { type Difference, pathsOf, type Snapshot, SUBMODULE } from "../git/trees.ts"
import type { LandingPlace } from "../run/events.ts"
import { branchName } from "../run/result.ts"
import type { Range } from "../run/task.ts"
import { refuseUnderWay } from "./branch.ts"
import { type Edit, editsBetween } from "./edits.ts"
import { type Change, type Merger, mergerOn } from "./merge.ts"
import { completedMoves, type Move } from "./move.ts"
import { InTheWay } from "./obstacles.ts"

/** Gives the tree with all these changes, or throws at a conflict. `adapted` is called for each that had to be merged. */
export async function mergeAll<C extends Change>(
  store: Store,
  onto: string,
  changes: C[],
  adapted?: (change: C, differences: Difference[], merger: Merger) => Promise<void>,
): Promise<string> {
  if (changes.length === 0) return store.treeOf(onto)
  const merger = await mergerOn(store, onto)
  for (const change of changes) {
    const { differences, conflicts } = await merger.add(change)
    if (conflicts.length > 0) throw new InTheWay(conflicts, change.task ? [change.task] : [])
    if (differences !== change.differences) await adapted?.(change, differences, merger)
  }
  return merger.tree()
}

/** A snapshot of the working tree that has the files of these changes, even those that are ignored or large. */
export function snapshotFor(store: Store, changes: Change[]): Promise<Snapshot> {
  const first = new Map(changes.toReversed().flatMap(({ differences }) => differences.map((file) => [file.path, file])))
  return store.snapshot(pathsOf([...first.values()].filter(({ before }) => before)))
}

/** The edits of the user's real files that turn a snapshot into its goal. */
export async function editsTo(store: Store, snapshot: string, goal: string): Promise<Edit[]> {
  return editsBetween(store, snapshot, goal, await earlierEdits(store))
}

export async function earlierEdits(store: Store): Promise<Edit[]> {
  return (await completedMoves(store)).flatMap(({ edits }) => edits)
}

export async function stagedTree(store: Store): Promise<string> {
  const tree = await store.staged()
  if (!tree) throw new Error("The index holds a conflict. Resolve it first.")
  return tree
}

/** Copies both trees into the user's repository, since their index will name them. */
export async function indexMove(store: Store, index: Range, head: string): Promise<Range> {
  await copyObjects(store, { checkout: store.checkout }, [index.from, index.to, `^${head}^{tree}`])
  return index
}

/** Whether the branch is the one that is checked out here. Throws when it cannot be moved now. */
async function isMovableHere({ checkout, target, land }: LandingPlace): Promise<boolean> {
  const isHere = (await currentRef(checkout)) === target
  if (isHere || land !== "branch") await refuseUnderWay(checkout)
  if (!isHere && target === "HEAD") throw new Error("The checkout has left the commit that the work started from.")
  if (!isHere && (await isCheckedOut(checkout, branchName(target))))
    throw new Error(`${branchName(target)} is checked out in another worktree.`)
  return isHere
}

/** Where the branch is checked out, the user's files and index follow it, and keep their uncommitted changes. */
export async function branchMove(store: Store, place: LandingPlace, { from, to }: Range, isNew = false): Promise<Move> {
  if (from === to) return { edits: [] }
  const isHere = await isMovableHere(place)
  const branch = { ref: place.target, from: isNew ? undefined : from, to, isCheckedOut: isHere }
  const inCheckout = isHere ? await checkoutMove(store, from, to) : { edits: [] }
  await copyObjects(store, { checkout: store.checkout }, [to, `^${from}`])
  return { ...inCheckout, branch }
}

async function checkoutMove(store: Store, from: string, to: string): Promise<Move> {
  const differences = await store.differences(from, to)
  const files = [{ differences: differences.filter(({ before, after }) => (after ?? before)?.mode !== SUBMODULE) }]
  const [staged, { tree }] = await Promise.all([stagedTree(store), snapshotFor(store, files)])
  const index = { from: staged, to: await mergeAll(store, staged, [{ differences }]) }
  const edits = await editsTo(store, tree, await mergeAll(store, tree, files))
  return { edits, index: await indexMove(store, index, from) }
}
