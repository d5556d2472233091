// A task's work as plain differences, wherever it is now.
import { checkoutOf } from "../../base/project.ts"
import { commitOf } from "../../git/git.ts"
import { type Difference, differencesBetween } from "../../git/trees.ts"
import { whereLeft } from "../../run/result.ts"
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

/** The run's tasks or one of them, with items and winners. A losing attempt counts when it is named, or `withLosers`. */
export function chosenTasks(run: Run, id: string | undefined, withLosers = false): TaskState[] {
  const states = id ? withItems(run, findTask(run, id)) : [...run.tasks.values()]
  return states.filter((state) => !state.items && (withLosers || state.task.id === id || !isContender(run, state)))
}

/** Oldest first. */
export async function piecesOf(run: Run, states: TaskState[]): Promise<Piece[]> {
  const pieces: Piece[] = []
  for (const state of states) {
    const { outcome, endedAt = run.updatedAt } = state
    for (const differences of outcome?.changes?.edits ?? []) pieces.push({ state, at: endedAt, differences })
    for (const [index, { from, to }] of (await rangesOf(state)).entries()) {
      const differences = await differencesBetween(checkoutOfRun(run), from, to).catch(() => {
        throw new Error(`Git no longer has the work of ${state.task.id}.`)
      })
      pieces.push({ state, at: state.landings[index]?.at ?? endedAt, differences, range: { from, to } })
    }
  }
  return inOrder(pieces.filter(({ differences }) => differences.length > 0))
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
export function inOrder(pieces: Piece[]): Piece[] {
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
