// A task's work as plain differences, wherever it is now.
import { listed } from "../../base/format.ts"
import type { Store } from "../../git/store.ts"
import { type Difference, differencesOfEach } from "../../git/trees.ts"
import { isApplied } from "../../run/result.ts"
import { isContender, type Run, type TaskState, withItems } from "../../run/state.ts"
import type { Range } from "../../run/task.ts"
import { findTask } from "../control.ts"
import { workIn } from "../task-work.ts"

/**
 * One landing of a task, or its kept work. What changed in the checkout while a task worked in place was done `by` its
 * file tools, or by someone unknown.
 */
export type Piece = { state: TaskState; at: number; differences: Difference[]; range?: Range; by?: "tools" | "unknown" }

/** The run's tasks, or the one named with its items. A losing attempt is left out, unless it was named or applied. */
export function chosenTasks(run: Run, id: string | undefined, withLosers = false): TaskState[] {
  const states = id ? withItems(run, findTask(run, id)) : [...run.tasks.values()]
  const counts = (state: TaskState): boolean => state.task.id === id || isApplied(state) || !isContender(run, state)
  return states.filter((state) => !state.items && (withLosers || counts(state)))
}

/** Oldest first. */
export async function piecesOf(store: Store, run: Run, states: TaskState[]): Promise<Piece[]> {
  const { pieces, lost } = await findPieces(store, run, states)
  if (lost.length > 0) throw new Error(`Git no longer has the work of ${listed(lost)}.`)
  return pieces
}

/** `lost` names the tasks with work that git no longer has. */
export async function findPieces(
  store: Store,
  run: Run,
  states: TaskState[],
): Promise<{ pieces: Piece[]; lost: string[] }> {
  const pieces: Piece[] = []
  const ranges: { state: TaskState; at: number; range: Range }[] = []
  for (const state of states) {
    const { changes, merged, landings, endedAt = run.updatedAt } = state
    for (const differences of changes?.edits ?? []) pieces.push({ state, at: endedAt, differences })
    for (const [index, { from, to }] of (await rangesOf(state)).entries())
      ranges.push({ state, at: landings[index]?.at ?? merged?.at ?? endedAt, range: { from, to } })
  }
  const found =
    ranges.length > 0
      ? await differencesOfEach(
          store,
          ranges.map(({ range }) => range),
        )
      : []
  const lost = new Set<string>()
  for (const [index, { state, at, range }] of ranges.entries()) {
    const differences = found[index]
    if (!differences) lost.add(state.task.id)
    else if (state.task.isolate) pieces.push({ state, at, range, differences })
    else {
      const { unknown = [], tools = [] } = Object.groupBy(differences, ({ path }) =>
        state.written?.includes(path) ? "tools" : "unknown",
      )
      pieces.push({ state, at, differences: unknown, by: "unknown" }, { state, at, differences: tools, by: "tools" })
    }
  }
  return { pieces: inOrder(pieces.filter(({ differences }) => differences.length > 0)), lost: [...lost] }
}

async function rangesOf({
  task,
  moved,
  landings,
  merged,
  outcome,
  changes,
  workspace,
  isDiscarded,
}: TaskState): Promise<Range[]> {
  if (!task.isolate) return changes?.seen ?? []
  if (moved?.ranges || landings.length > 0) return moved?.ranges ?? landings
  const known = merged ?? outcome?.changes?.landed ?? (isDiscarded ? undefined : outcome?.changes?.kept)
  if (known) return [known]
  const work = workspace && (!outcome || outcome.changes?.keptBranch) && (await workIn(workspace))
  return work ? [{ from: work.base, to: work.commit }] : []
}

/** Sorts by time. Pieces that merged in the same moment are ordered by their commits, each of which follows another. */
function inOrder(pieces: Piece[]): Piece[] {
  const byEnd = new Map(pieces.flatMap((piece) => (piece.range ? [[piece.range.to, piece]] : [])))
  const ordered = new Set<Piece>()
  for (const piece of pieces.toSorted((a, b) => a.at - b.at)) {
    const chain = new Set<Piece>()
    for (
      let link: Piece | undefined = piece;
      link && !ordered.has(link) && !chain.has(link);
      link = byEnd.get(link.range?.from ?? "")
    )
      chain.add(link)
    for (const link of [...chain].reverse()) ordered.add(link)
  }
  return [...ordered]
}

export function filesOf(pieces: Pick<Piece, "differences">[]): string[] {
  return [...new Set(pieces.flatMap(({ differences }) => differences.map(({ path }) => path)))]
}

export function idsOf(states: TaskState[]): string[] {
  return [...new Set(states.map(({ task }) => task.id))]
}
