// A run's work as the judge takes it: a start, and one step for each change.
import type { Store } from "../../git/store.ts"
import { pathsOf, reversed } from "../../git/trees.ts"
import { destinationOf } from "../../landing/destination.ts"
import { InTheWay } from "../../landing/obstacles.ts"
import { mergeAll } from "../../landing/plans.ts"
import { whereIs } from "../../run/result.ts"
import { provenTasks, type Run, type TaskState, tipOf } from "../../run/state.ts"
import { commandsOf } from "../../run/task.ts"
import type { Step } from "../../verify/judge.ts"
import { findPieces, type Piece } from "../actions/pieces.ts"
import { withWorkInCheckout } from "../landing/line.ts"

/** Without `isSure`, the change may be the user's: it happened in the checkout, and no file tool made it. */
export type TaskStep = Step & { state: TaskState; isSure: boolean }

/** The work that the user has already comes first, and then the line's. Their own edits are in every tree alike. */
export async function historyOf(store: Store, run: Run): Promise<{ start: string; steps: TaskStep[] }> {
  const { line, landing } = run
  const makesCommits = Boolean(line && landing && destinationOf(landing).makesCommits)
  const having = (where: string): TaskState[] =>
    [...run.tasks.values()].filter((state) => !state.merged && whereIs(run, state) === where)
  const proven = new Set(provenTasks(run))
  const checksOf = (state: TaskState): string[] => (state.merged || proven.has(state) ? commandsOf(state.task) : [])
  const stepOf = (state: TaskState, tree: () => Promise<string>): TaskStep => ({
    state,
    tree,
    files: state.changes?.files ?? [],
    checks: checksOf(state),
    isSure: true,
    isSuspect: Boolean(state.sentBackAt),
  })

  const inPlace = having("working-tree").filter(({ task }) => !task.isolate)
  const base = line?.base ?? (await checkoutAfter(store, run, inPlace))
  const earlier = (await findPieces(store, run, having(makesCommits ? "commits" : "working-tree"))).pieces
  const without = (later: Piece[]): Promise<string> =>
    mergeAll(
      store,
      base,
      later.toReversed().map(({ differences }) => ({ differences: reversed(differences) })),
    )
  // Where the user has built on that work, it is part of the start.
  const start = await without(earlier).catch((error) => {
    if (!(error instanceof InTheWay)) throw error
  })
  const lastOf = new Map(earlier.map((piece) => [piece.state, piece]))
  const arrived = (start ? earlier : [...lastOf.values()]).map((piece, index): TaskStep => {
    const step = stepOf(piece.state, start ? () => without(earlier.slice(index + 1)) : async () => base)
    const checks = lastOf.get(piece.state) === piece ? step.checks : []
    return { ...step, checks, files: pathsOf(piece.differences), isSure: piece.by !== "unknown" }
  })
  const merges = (line?.merges ?? []).filter(({ from, to }) => from !== to)
  const merged = merges.map(({ task, to }) => stepOf(run.tasks.get(task) as TaskState, async () => to))
  // A line of commits never holds what was left in the checkout.
  const beside = (makesCommits ? inPlace : []).map((state, index) => ({
    ...stepOf(state, () => withWorkInCheckout(store, line ? tipOf(line) : base, inPlace.slice(0, index + 1))),
    isSure: !state.changes?.unsure?.length,
  }))
  return { start: start ?? base, steps: [...arrived, ...merged, ...beside] }
}

/** After a resume, the user may have mended something by hand, and wants that checked. */
async function checkoutAfter(store: Store, run: Run, states: TaskState[]): Promise<string> {
  const first = states.toSorted((a, b) => (a.startedAt ?? 0) - (b.startedAt ?? 0))[0]?.firstBaseline
  return first && !run.wasResumed ? withWorkInCheckout(store, first, states) : (await store.snapshot()).tree
}
