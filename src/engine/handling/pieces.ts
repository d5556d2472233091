// A task's work as plain differences, wherever it is now.
import { listed } from "../../base/format.ts"
import { checkoutOf } from "../../base/project.ts"
import { commitOf } from "../../git/git.ts"
import { type Difference, differencesOfEach } from "../../git/trees.ts"
import { isApplied, whereLeft } from "../../run/result.ts"
import { isContender, type Run, type TaskState, withItems } from "../../run/state.ts"
import type { Range } from "../../run/task.ts"
import { findTask } from "../control.ts"
import { candidateOf } from "../task-branch.ts"

/** One landing of a task, or one try of it in the shared checkout. */
export type Piece = { state: TaskState; at: number; differences: Difference[]; range?: Range }

export function checkoutOfRun({ id, landing, directory }: Run): string {
  const checkout = landing?.checkout ?? checkoutOf(directory)
  if (!checkout) throw new Error(`${id} did not work in a git repository, so its changes were not recorded.`)
  return checkout
}

/** The run's tasks or one of them, with items and winners. A losing attempt counts if named or applied, or `withLosers`. */
export function chosenTasks(run: Run, id: string | undefined, withLosers = false): TaskState[] {
  const states = id ? withItems(run, findTask(run, id)) : [...run.tasks.values()]
  const counts = (state: TaskState): boolean => state.task.id === id || isApplied(state) || !isContender(run, state)
  return states.filter((state) => !state.items && (withLosers || counts(state)))
}

/** Oldest first. */
export async function piecesOf(run: Run, states: TaskState[]): Promise<Piece[]> {
  const { pieces, lost } = await findPieces(run, states)
  if (lost.length > 0) throw new Error(`Git no longer has the work of ${listed(lost)}.`)
  return pieces
}

/** `lost` names the tasks with work that git no longer has. */
export async function findPieces(run: Run, states: TaskState[]): Promise<{ pieces: Piece[]; lost: string[] }> {
  const pieces: Piece[] = []
  const landings: { state: TaskState; at: number; range: Range }[] = []
  const lost = new Set<string>()
  for (const state of states) {
    const { task, outcome, endedAt = run.updatedAt } = state
    for (const differences of outcome?.changes?.edits ?? []) pieces.push({ state, at: endedAt, differences })
    const ranges = await rangesOf(state).catch(() => void lost.add(task.id))
    for (const [index, { from, to }] of (ranges ?? []).entries())
      landings.push({ state, at: state.landings[index]?.at ?? endedAt, range: { from, to } })
  }
  const ranges = landings.map(({ range }) => range)
  const found = ranges.length > 0 ? await differencesOfEach(checkoutOfRun(run), ranges) : []
  for (const [index, landing] of landings.entries()) {
    const differences = found[index]
    if (differences) pieces.push({ ...landing, differences })
    else lost.add(landing.state.task.id)
  }
  return { pieces: inOrder(pieces.filter(({ differences }) => differences.length > 0)), lost: [...lost] }
}

async function rangesOf(state: TaskState): Promise<Range[]> {
  const { moved, landings, outcome, workspace } = state
  if (moved?.ranges || landings.length > 0) return moved?.ranges ?? landings
  if (outcome?.changes?.landed) return [outcome.changes.landed]
  if (!workspace || (outcome && whereLeft(state) !== "kept")) return []
  if (!(await commitOf(workspace.checkout, `refs/heads/${workspace.branch}`))) return []
  const { base, commit } = await candidateOf(workspace)
  return [{ from: base, to: commit }]
}

/** The landings of one batch have the same time, but each follows from another. */
function inOrder(pieces: Piece[]): Piece[] {
  const byEnd = new Map(pieces.flatMap((piece) => (piece.range ? [[piece.range.to, piece]] : [])))
  const ordered = new Set<Piece>()
  for (const piece of pieces.toSorted((a, b) => a.at - b.at)) {
    const chain: Piece[] = []
    for (let link: Piece | undefined = piece; link && !ordered.has(link); link = byEnd.get(link.range?.from ?? ""))
      chain.unshift(link)
    for (const link of chain) ordered.add(link)
  }
  return [...ordered]
}

export function filesOf(pieces: Piece[]): string[] {
  return [...new Set(pieces.flatMap(({ differences }) => differences.map(({ path }) => path)))]
}

export function tasksOf(pieces: Piece[]): string[] {
  return [...new Set(pieces.map(({ state }) => state.task.id))]
}
