// The two ways in which work is put in or taken out. Each checks all that it can first, and changes nothing yet.
import { listed, plural } from "../../base/format.ts"
import { commitTree, git } from "../../git/git.ts"
import { type Difference, reversed, type Trees, treesOf } from "../../git/trees.ts"
import { mergeOnto } from "../../landing/merge.ts"
import { isPublished, prepareMove } from "../../landing/rewind.ts"
import { tipOf } from "../../landing/tips.ts"
import { movedSubmodules, unknownFilesUnder, writeChanges } from "../../landing/working-tree.ts"
import type { LandingPlace, RunEvent, Whereabouts } from "../../run/events.ts"
import { branchName } from "../../run/result.ts"
import type { Run, TaskState } from "../../run/state.ts"
import type { Range } from "../../run/task.ts"
import { editsFolder } from "../folders.ts"
import { checkoutOfRun, filesOf, type Piece, tasksOf } from "./pieces.ts"

/** `says` tells exactly what `make` will change, and `events` record it afterwards. */
export type Step = {
  says: string
  files: string[]
  movesBranch?: boolean
  make(): Promise<unknown>
  events: RunEvent[]
}

export async function inWorkingTree(
  run: Run,
  pieces: Piece[],
  way: "in" | "out",
  goal: (state: TaskState) => Whereabouts,
): Promise<Step> {
  const trees = await treesOf(checkoutOfRun(run), editsFolder(run.id))
  async function merged(): Promise<Range> {
    const from = await trees.snapshot()
    let to = from
    for (const { state, differences } of way === "in" ? pieces : pieces.toReversed()) {
      to = await mergeOrRefuse(trees, to, way === "in" ? differences : reversed(differences), state)
    }
    return { from, to }
  }
  const planned = await merged()
  const change = await trees.differences(planned.from, planned.to)
  refuseFiles("Files that git ignores or overlooks are in the way", await unknownFilesUnder(trees.checkout, change))
  if (way === "in")
    refuseFiles("Only a commit can move a submodule, so merge the task's branch", movedSubmodules(change))
  const files = change.map(({ path }) => path)
  const what = files.length > 0 ? `editing ${listed(files)}` : "whose files are already so"
  return {
    says: `${way === "in" ? "Put" : "Take"} the work of ${listed(tasksOf(pieces))} ${way === "in" ? "into" : "out of"} the working tree, ${what}. Nothing is staged or committed.`,
    files,
    async make() {
      // An earlier step may have changed other files.
      const { from, to } = await merged()
      const { edited, inTheWay } = await writeChanges(trees, from, to)
      refuseFiles("These files changed meanwhile", [...edited, ...inTheWay])
    },
    events: movedEvents(pieces, goal),
  }
}

/** Commits that are still the branch's last and were never pushed are removed. Otherwise one more commit reverts them. */
export async function outOfBranch(place: LandingPlace, pieces: Piece[]): Promise<Step> {
  const { checkout, target } = place
  const [trees, tip] = await Promise.all([treesOf(checkout), tipOf(place)])
  const ranges = pieces.map(({ range }) => range as Range)
  const [first] = ranges as [Range]
  const areLast = ranges.every(({ to }, index) => to === (ranges[index + 1]?.from ?? tip))
  const whose = `${plural(ranges.length, "commit")} of ${listed(tasksOf(pieces))}`
  const step = async (says: string, to: string): Promise<Step> => ({
    says: `${says} ${branchName(target)}, changing ${listed(filesOf(pieces))}.`,
    files: filesOf(pieces),
    make: await prepareMove(trees, place, tip, to),
    events: movedEvents(pieces, () => "out"),
  })
  if (areLast && !(await isPublished(checkout, first.to))) return step(`Remove the ${whose} from`, first.from)

  let tree = tip
  for (const { state, differences } of pieces.toReversed())
    tree = await mergeOrRefuse(trees, tree, reversed(differences), state)
  if (tree === (await trees.treeOf(tip))) return step(`Do nothing, as the ${whose} left no trace on`, tip)
  const subjects = await Promise.all(ranges.map(({ to }) => git(checkout, ["log", "-1", "--format=%s", to])))
  const title =
    subjects.length === 1 ? `Revert "${subjects[0]}"` : `Revert "${subjects[0]}" and ${subjects.length - 1} more`
  const body = ranges.map(({ to }) => `This reverts commit ${to}.`).join("\n")
  return step(
    `Add a commit that reverts the ${whose} to`,
    await commitTree(checkout, tree, [tip], `${title}\n\n${body}`),
  )
}

/** Where nothing has happened since, these are the very commits that were removed. */
export async function backOntoBranch(place: LandingPlace, pieces: Piece[]): Promise<Step> {
  const { checkout, target } = place
  const [trees, tip] = await Promise.all([treesOf(checkout), tipOf(place)])
  const again: Piece[] = []
  for (const piece of pieces) {
    const [old, from] = [piece.range as Range, again.at(-1)?.range?.to ?? tip]
    const remade = async (): Promise<string> => {
      const tree = await mergeOrRefuse(trees, from, piece.differences, piece.state)
      return commitTree(checkout, tree, [from], await git(checkout, ["log", "-1", "--format=%B", old.to]))
    }
    again.push({ ...piece, range: { from, to: old.from === from ? old.to : await remade() } })
  }
  return {
    says: `Put the ${plural(pieces.length, "commit")} of ${listed(tasksOf(pieces))} back on ${branchName(target)}, changing ${listed(filesOf(pieces))}.`,
    files: filesOf(pieces),
    make: await prepareMove(trees, place, tip, again.at(-1)?.range?.to ?? tip),
    events: movedEvents(again, () => "commits"),
  }
}

function movedEvents(pieces: Piece[], goal: (state: TaskState) => Whereabouts): RunEvent[] {
  return [...Map.groupBy(pieces, ({ state }) => state)].map(([state, own]) => {
    const ranges = own.flatMap(({ range }) => range ?? [])
    return { type: "moved", task: state.task.id, to: goal(state), ranges: ranges.length > 0 ? ranges : undefined }
  })
}

async function mergeOrRefuse(trees: Trees, onto: string, change: Difference[], { task }: TaskState): Promise<string> {
  const merged = await mergeOnto(trees, onto, change)
  if ("tree" in merged) return merged.tree
  throw new Error(`The work of ${task.id} conflicts with later changes to ${listed(merged.conflicts)}.`)
}

function refuseFiles(why: string, files: string[]): void {
  if (files.length > 0) throw new Error(`${why}: ${listed(files)}.`)
}
