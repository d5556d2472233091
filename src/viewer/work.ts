// Finds tasks' work wherever it is now: with the user, in the store, in a workspace, or half done in the checkout.
import { existsSync } from "node:fs"
import pLimit from "p-limit"
import { awayLabel } from "../engine/actions/diff.ts"
import { findPieces } from "../engine/actions/pieces.ts"
import { storeOf } from "../engine/landing/moves.ts"
import { isOldWorktree } from "../engine/landing/older-runs.ts"
import { workIn } from "../engine/task-work.ts"
import { currentRef } from "../git/git.ts"
import { olderObjects } from "../git/store.ts"
import { type Difference, pathsOf, type Trees, treesOf } from "../git/trees.ts"
import type { TaskBranch } from "../run/events.ts"
import { whereLeft } from "../run/result.ts"
import type { Run, TaskState } from "../run/state.ts"
import { stateOf } from "../workspace/pool.ts"
import { unsavedWorkAt } from "../workspace/unsaved-work.ts"

export type Source = "landed" | "branch" | "worktree" | "checkout" | "journal"

export type Part = {
  state: TaskState
  source: Source
  /** What can read its files. */
  trees: Trees
  differences: Difference[]
  /** Why the user does not have it, if so. */
  away?: string
  /** Where the work of a task that has not ended is, as a sentence. */
  place?: string
  /** The files that may have been changed by someone else. */
  unsure?: string[]
}

/** A fan-out may have a thousand tasks. */
const askingGit = pLimit(4)

/** Oldest first, and without what git has lost. New objects go to `scratch`. */
export async function workOf(run: Run, states: TaskState[], scratch: string): Promise<Part[]> {
  const store = await storeOf(run).catch(() => undefined)
  if (!store) return []
  const trees = await treesOf(store.checkout, scratch, [store.objects, ...olderObjects(run.id)])
  let snapshot: Promise<string> | undefined
  const now = (): Promise<string> => (snapshot ??= trees.snapshot().then(({ tree }) => tree))

  const { pieces } = await findPieces(
    store,
    run,
    states.filter((state) => !isPending(state) || state.landings.length > 0),
  )
  const pending = await askingGit.map(states.filter(isPending), (state) =>
    (state.workspace ? apart(state, state.workspace, trees) : inCheckout(state, trees, now)).catch(() => []),
  )
  const recorded = pieces.map(({ state, differences, range, by }): Part => {
    const source = !range ? "checkout" : whereLeft(run, state) === "kept" ? "branch" : "landed"
    const unsure = by === "unknown" ? pathsOf(differences) : undefined
    return { state, source, trees, differences, unsure, away: awayLabel(run, state) }
  })
  return [...recorded, ...pending.flat().filter(({ differences }) => differences.length > 0)]
}

function isPending({ outcome, landed, merged }: TaskState): boolean {
  return !outcome && !landed && !merged
}

async function apart(state: TaskState, workspace: TaskBranch, trees: Trees): Promise<Part[]> {
  const away = "not landed"
  const unsaved = await unsavedWork(workspace)
  if (unsaved) {
    const { directory, base, leaveOut } = unsaved
    const own = await treesOf(directory, trees.objects)
    const isWork = ({ path }: Difference): boolean => !leaveOut.some((left) => `${path}/`.startsWith(`${left}/`))
    const differences = (await own.differences(base, (await own.snapshot()).tree)).filter(isWork)
    return [
      {
        state,
        source: "worktree",
        trees: own,
        differences,
        away,
        place: `Its work so far is in the workspace ${directory}.`,
      },
    ]
  }
  const work = await workIn(workspace)
  const differences = work ? await trees.differences(work.base, work.commit) : []
  return [
    { state, source: "branch", trees, differences, away, place: "Its work so far is saved, and not in your checkout." },
  ]
}

type Unsaved = { directory: string; base: string; leaveOut: string[] }

/** Workspaces are reused, so the folder that a task last had may be another's. */
async function unsavedWork(workspace: TaskBranch): Promise<Unsaved | undefined> {
  const { directory, branch, base, setupFiles = [] } = workspace
  if (!directory || !existsSync(directory)) return undefined
  if (base && isOldWorktree(workspace) && (await currentRef(directory)) === `refs/heads/${branch}`)
    return { directory, base, leaveOut: setupFiles }
  const work = await unsavedWorkAt(stateOf(directory))
  return work?.branch === branch ? work : undefined
}

/** What has changed in the checkout since the task began. */
async function inCheckout(state: TaskState, trees: Trees, now: () => Promise<string>): Promise<Part[]> {
  const { firstBaseline, written = [] } = state
  if (!firstBaseline) return []
  const differences = await trees.differences(firstBaseline, await now())
  const unsure = differences.map(({ path }) => path).filter((path) => !written.includes(path))
  return [{ state, source: "checkout", trees, differences, unsure, place: "Its edits so far are in your checkout." }]
}
