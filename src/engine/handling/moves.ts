// The two ways in which work is put in or taken out. Each checks all that it can first, and changes nothing yet.
import { listed, plural } from "../../base/format.ts"
import { commitTree, git } from "../../git/git.ts"
import { reversed, type Trees, treesOf } from "../../git/trees.ts"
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
  /** A command that reverses it, where no action does. */
  wayBack?: string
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
    return { from, to: await mergeOrRefuse(trees, from, way === "in" ? pieces : backwards(pieces)) }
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

  const tree = await mergeOrRefuse(trees, tip, backwards(pieces))
  if (tree === (await trees.treeOf(tip))) return step(`Do nothing, as the ${whose} left no trace on`, tip)
  const subject = await git(checkout, ["log", "-1", "--format=%s", first.to])
  const title = `Revert "${subject}"${ranges.length > 1 ? ` and ${ranges.length - 1} more` : ""}`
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
      const tree = await mergeOrRefuse(trees, from, [piece])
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

function backwards(pieces: Piece[]): Piece[] {
  return pieces.toReversed().map((piece) => ({ ...piece, differences: reversed(piece.differences) }))
}

async function mergeOrRefuse(trees: Trees, onto: string, pieces: Piece[]): Promise<string> {
  let tree = onto
  for (const group of independentGroups(pieces)) {
    const change = group.flatMap(({ differences }) => differences)
    const merged = await mergeOnto(trees, tree, change)
    if ("conflicts" in merged) {
      const { conflicts } = merged
      const blamed = group.filter((piece) => filesOf([piece]).some((file) => conflicts.includes(file)))
      const whose = listed(tasksOf(blamed.length > 0 ? blamed : group))
      throw new Error(`The work of ${whose} conflicts with later changes to ${listed(conflicts)}.`)
    }
    tree = merged.tree
  }
  return tree
}

/** Neighbours that keep to their own files are merged as one, since a fan-out has a thousand and each merge runs git. */
function independentGroups(pieces: Piece[]): Piece[][] {
  const groups: Piece[][] = []
  const [files, folders] = [new Set<string>(), new Set<string>()]
  for (const piece of pieces) {
    const own = filesOf([piece])
    const above = own.flatMap((file) => [...file.matchAll(/\//g)].map(({ index }) => file.slice(0, index)))
    const meets = own.some((file) => files.has(file) || folders.has(file)) || above.some((folder) => files.has(folder))
    if (meets || groups.length === 0) {
      groups.push([])
      files.clear()
      folders.clear()
    }
    groups.at(-1)?.push(piece)
    for (const file of own) files.add(file)
    for (const folder of above) folders.add(folder)
  }
  return groups
}

function refuseFiles(why: string, files: string[]): void {
  if (files.length > 0) throw new Error(`${why}: ${listed(files)}.`)
}
