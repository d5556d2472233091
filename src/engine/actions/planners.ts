// The ways in which work is put in or taken out. Each only plans: nothing here changes the user's files.
import { listed, plural } from "../../base/format.ts"
import { commitOf, git, gitList } from "../../git/git.ts"
import { keepRanges, type RunStorage, type Store } from "../../git/store.ts"
import { pathsOf, SUBMODULE } from "../../git/trees.ts"
import { makeCommit, restackAll } from "../../landing/commits.ts"
import { type Edit, editsFor, reversedEdits, withContents } from "../../landing/edits.ts"
import { commitRulesOf } from "../../landing/hooks.ts"
import { type Change, undoing } from "../../landing/merge.ts"
import type { Move } from "../../landing/move.ts"
import { branchMove, earlierEdits, editsTo, mergeAll, snapshotFor } from "../../landing/plans.ts"
import type { LandingPlace, RunEvent, Whereabouts } from "../../run/events.ts"
import { branchName, whereLeft } from "../../run/result.ts"
import type { Run, TaskState } from "../../run/state.ts"
import type { Range } from "../../run/task.ts"
import { filesOf, idsOf, type Piece } from "./pieces.ts"
import { leftInCommits, unstaging } from "./remains.ts"

/** `says` tells exactly what `move` changes, and `events` record it. `left` says what will still hold the work. */
export type PlannedMove = { says: string; files: string[]; move: Move; events: RunEvent[]; left?: string }

/** With `isReal`, the plan is about to be carried out, so its commits are signed. */
export type Planner = (isReal: boolean) => Promise<PlannedMove>

/** The tasks to move, and their work as git has it. Outside git there is no store, and only what file tools wrote. */
export type Selection = { run: Run; storage: RunStorage; store?: Store; states: TaskState[]; pieces: Piece[] }

export async function inWorkingTree(work: Selection, way: "in" | "out"): Promise<PlannedMove> {
  const { run, store, states } = work
  const pieces = work.pieces.filter(({ by }) => by !== "unknown")
  const edits = await editsOf(work, way)

  const isOut = store && way === "out"
  const { index, left: staged = [] } = isOut ? await unstaging(store, pieces) : { index: undefined }
  const ownBranch = run.landing?.land === "branch" ? [run.landing.target] : []
  const committed = isOut ? await leftInCommits(store, run, pieces, ownBranch) : undefined
  const left =
    [committed, staged.length > 0 && `It may still be staged in ${listed(staged)}.`].filter(Boolean).join(" ") ||
    undefined
  if (left && edits.length === 0 && !index) throw new Error(`The files here do not have the work. ${left}`)
  const files = pathsOf(edits)
  const what = files.length > 0 ? `editing ${listed(files)}` : "whose files are already so"
  const whose = `the work of ${listed(idsOf(states))}`
  const says = `${way === "in" ? `Put ${whose} into` : `Take ${whose} out of`} the working tree, ${what}.`
  const back = (state: TaskState): Whereabouts =>
    (state.moved && whereLeft(run, state) !== "working-tree" && whereLeft(run, state)) || "out"
  return {
    says: `${says} ${index ? "It is taken out of the index too." : "Nothing is staged or committed."}`,
    files,
    left,
    move: { edits, index },
    events: movedEvents(work, way === "in" ? () => "working-tree" : back, left),
  }
}

/**
 * Most files are merged by git. One that a task wrote in place is replayed from its saved bytes instead, together with
 * what other tasks did to it, in the order in which that happened.
 */
async function editsOf({ storage, store, states, pieces }: Selection, way: "in" | "out"): Promise<Edit[]> {
  const steps = states.map(({ endedAt = 0, writes = [] }) => ({ at: endedAt, writes }))
  const written = new Set(steps.flatMap(({ writes }) => pathsOf(writes)))
  const byGit: Piece[] = []
  for (const piece of pieces.filter(({ by }) => !by)) {
    const { shared, own = [] } = Object.groupBy(piece.differences, ({ path }) => (written.has(path) ? "shared" : "own"))
    byGit.push({ ...piece, differences: own })
    if (!store || !shared) continue
    const writes = await withContents(store, await store.treeOf("HEAD"), shared, await earlierEdits(store))
    steps.push({ at: piece.at, writes })
  }
  const writes = steps.sort((a, b) => a.at - b.at).flatMap(({ writes }) => writes)
  const edits = await editsFor(storage, way === "in" ? writes : reversedEdits(writes).reverse())
  if (!store || byGit.length === 0) return edits

  const changes = way === "in" ? asChanges(byGit) : undoing(asChanges(byGit))
  const moved = changes.flatMap(({ differences }) => differences.filter(({ after }) => after?.mode === SUBMODULE))
  if (way === "in" && moved.length > 0)
    throw new Error(`Only a commit can move the submodule ${listed(pathsOf(moved))}.`)
  const { tree } = await snapshotFor(store, changes)
  return [...edits, ...(await editsTo(store, tree, await mergeAll(store, tree, changes)))]
}

/** Commits that are still the branch's last and were never pushed are removed. Otherwise one more commit reverts them. */
export async function outOfBranch(
  work: Required<Selection>,
  place: LandingPlace,
  isReal: boolean,
): Promise<PlannedMove> {
  const { run, store, pieces, states } = work
  const { checkout, target } = place
  const tip = await tipOf(place)
  const ranges = pieces.map(({ range }) => range as Range)
  const [first] = ranges as [Range]
  const whose = `${plural(ranges.length, "commit")} of ${listed(idsOf(states))}`
  async function plan(says: string, to: string): Promise<PlannedMove> {
    const left = await leftInCommits(store, run, pieces, [target])
    const files = filesOf(pieces)
    const move = await branchMove(store, place, { from: tip, to })
    return {
      says: `${says} ${branchName(target)}, changing ${listed(files)}.`,
      files,
      left,
      move,
      events: movedEvents(work, () => "out", left),
    }
  }
  const areLast = ranges.every(({ to }, index) => to === (ranges[index + 1]?.from ?? tip))
  if (areLast && !(await isPublished(checkout, first.to))) return plan(`Remove the ${whose} from`, first.from)

  const tree = await mergeAll(store, tip, undoing(asChanges(pieces)))
  // After a reset, the work may be left as uncommitted changes.
  if (tree === (await store.treeOf(tip))) return inWorkingTree(work, "out")
  const subject = await git(checkout, ["log", "-1", "--no-walk", "--format=%s", first.to], store)
  const title = `Revert "${subject}"${ranges.length > 1 ? ` and ${ranges.length - 1} more` : ""}`
  const message = `${title}\n\n${ranges.map(({ to }) => `This reverts commit ${to}.`).join("\n")}`
  const revert = await makeCommit(store, { tree, parent: tip, message, signs: isReal && (await signs(run, place)) })
  return plan(`Add a commit that reverts the ${whose} to`, revert)
}

/** Puts removed commits back. Where the branch has not moved since, they keep their hashes. */
export async function backOntoBranch(
  work: Required<Selection>,
  place: LandingPlace,
  isReal: boolean,
): Promise<PlannedMove> {
  const { run, store, pieces, states } = work
  const from = await tipOf(place)
  const old = pieces.map(({ state, range }) => ({ ...(range as Range), task: state.task.id }))
  const areSame = old.every((merge, index) => merge.from === (old[index - 1]?.to ?? from))
  const merges = await restackAll(store, from, old, isReal && !areSame && (await signs(run, place)))
  if (isReal) await keepRanges(store, merges)
  const again = pieces.map((piece, index) => ({ ...piece, range: merges[index] }))
  return {
    says: `Put the ${plural(pieces.length, "commit")} of ${listed(idsOf(states))} back on ${branchName(place.target)}, changing ${listed(filesOf(pieces))}.`,
    files: filesOf(pieces),
    move: await branchMove(store, place, { from, to: merges.at(-1)?.to ?? from }),
    events: movedEvents({ ...work, pieces: again }, () => "commits"),
  }
}

function movedEvents(
  { states, pieces }: Selection,
  goal: (state: TaskState) => Whereabouts,
  left?: string,
): RunEvent[] {
  const own = Map.groupBy(pieces, ({ state }) => state)
  return states.map((state) => {
    const ranges = (own.get(state) ?? []).flatMap(({ range }) => (range ? { from: range.from, to: range.to } : []))
    return { type: "moved", task: state.task.id, to: goal(state), ranges: ranges.length > 0 ? ranges : undefined, left }
  })
}

function asChanges(pieces: Piece[]): Change[] {
  return pieces.map(({ state, differences }) => ({ task: state.task.id, differences }))
}

async function tipOf({ checkout, target }: LandingPlace): Promise<string> {
  const tip = await commitOf(checkout, target)
  if (!tip) throw new Error(`${branchName(target)} no longer exists.`)
  return tip
}

async function signs({ hooks }: Run, { checkout }: LandingPlace): Promise<boolean> {
  return hooks !== false && (await commitRulesOf(checkout)).signs
}

async function isPublished(checkout: string, commit: string): Promise<boolean> {
  return (
    (await gitList(checkout, ["for-each-ref", "--count=1", `--contains=${commit}`, "refs/remotes", "refs/tags"]))
      .length > 0
  )
}
