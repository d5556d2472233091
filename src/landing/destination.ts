// Where a run's line starts, and how its work reaches the user, for each value of `land`.
import { isSecretFile } from "../base/secrets.ts"
import { commitOf, currentRef } from "../git/git.ts"
import { keepSnapshot, type Store } from "../git/store.ts"
import { type Difference, pathsOf } from "../git/trees.ts"
import type { LandingPlace, Line, Merge } from "../run/events.ts"
import { branchName } from "../run/result.ts"
import { tipOf } from "../run/state.ts"
import { restackAll } from "./commits.ts"
import { type Change, changesOf, type Merger } from "./merge.ts"
import type { Move } from "./move.ts"
import { branchMove, editsTo, mergeAll, snapshotFor } from "./plans.ts"

/** `landings` hold each task's work as the user gets it. `elsewhere` are the files that changed there since the line began. */
export type HandOver = { move: Move; landings: Merge[]; elsewhere: string[] }

export type Destination = {
  /** Whether the line starts from a branch's tip and is made of commits for it. Otherwise it starts from the user's files. */
  makesCommits: boolean
  touchesCheckout: boolean
  /** A new line, from what the user has now. */
  start(store: Store): Promise<Line>
  /** Changes nothing yet. Throws when the work cannot go there. */
  plan(store: Store, line: Line, signs: boolean): Promise<HandOver>
}

export function destinationOf(place: LandingPlace): Destination {
  return place.land === "changes" ? workingTree(place) : branch(place)
}

function workingTree({ checkout, target }: LandingPlace): Destination {
  return {
    makesCommits: false,
    touchesCheckout: true,

    async start(store) {
      const [head, { tree, large }] = await Promise.all([commitOf(checkout, "HEAD"), store.snapshot()])
      if (!head) throw new Error("The checkout has no commit to start from.")
      const uncommitted = await store.differences(head, tree)
      // A child's first `git show` would print them.
      const secrets = uncommitted.filter(({ path, after }) => after && isSecretFile(path))
      const leftOut = { large, secret: pathsOf(secrets) }
      if (uncommitted.length === secrets.length) return { base: head, merges: [], leftOut }
      const base = await store.asCommit(await store.withSide(tree, secrets, "before"), head)
      await keepSnapshot(store, base, head)
      return { base, merges: [], leftOut }
    },

    async plan(store, line) {
      const { base, merges, leftOut } = line
      if ((await currentRef(checkout)) !== target)
        throw new Error(`The checkout has left ${branchName(target)}, where the work began.`)
      const changes = await changesOf(store, merges)
      const { tree, large } = await snapshotFor(store, changes)
      // An apply or an undo may have left a gap in the line.
      const isWhole = merges.every(({ from }, index) => from === (merges[index - 1]?.to ?? base))
      const isGoal = isWhole && (await store.differences(base, tree)).length === 0
      const landings = [...merges]
      // An undo must take out what really went in: not what the user had done too, and under the names that they chose.
      async function noteAdapted(change: Required<Change>, differences: Difference[], merger: Merger): Promise<void> {
        const to = await merger.tree()
        const from = await store.withSide(to, differences, "before")
        landings[changes.indexOf(change)] = { task: change.task, from, to }
      }
      const goal = await (isGoal ? store.treeOf(tipOf(line)) : mergeAll(store, tree, changes, noteAdapted))
      const unseen = new Set([...large, ...(leftOut?.large ?? []), ...(leftOut?.secret ?? [])])
      const elsewhere = (await uncheckedIn(store, line, tree)).filter((path) => !unseen.has(path))
      return { move: { edits: await editsTo(store, tree, goal) }, landings, elsewhere }
    },
  }
}

/** A run's own branch is made when its work is handed over, so a run that fails leaves none. */
function branch(place: LandingPlace): Destination {
  const { checkout, target, land, isCarriedOn } = place
  async function tipOr(unborn: string): Promise<{ tip: string; isNew: boolean }> {
    const tip = await commitOf(checkout, target)
    if (!tip && (land !== "branch" || isCarriedOn)) throw new Error(`${branchName(target)} no longer exists.`)
    return { tip: tip ?? unborn, isNew: !tip }
  }
  return {
    makesCommits: true,
    touchesCheckout: land !== "branch",

    async start() {
      return { base: (await tipOr((await commitOf(checkout, "HEAD")) ?? "")).tip, merges: [] }
    },

    async plan(store, line, signs) {
      const { base, merges } = line
      const { tip, isNew } = await tipOr(base)
      const landings = await restackAll(store, tip, merges, signs)
      const move = await branchMove(store, place, { from: tip, to: landings.at(-1)?.to ?? tip }, isNew)
      return { move, landings, elsewhere: await uncheckedIn(store, line, tip) }
    },
  }
}

/** The files of `now` that are neither as the line found them nor as it has made them. */
async function uncheckedIn(store: Store, line: Line, now: string): Promise<string[]> {
  const edited = pathsOf(await store.differences(line.base, now))
  const unlike = new Set(edited.length > 0 ? pathsOf(await store.differences(tipOf(line), now)) : [])
  return edited.filter((path) => unlike.has(path))
}
