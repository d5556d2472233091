// Finds tasks' work wherever it is now: with the user, on a branch, in a workspace, or half done in the checkout.
import { existsSync } from "node:fs"
import pLimit from "p-limit"
import { editsFolder, snapshotFolder } from "../engine/folders.ts"
import { awayLabel } from "../engine/handling/diff.ts"
import { checkoutOfRun, findPieces } from "../engine/handling/pieces.ts"
import { candidateOf } from "../engine/task-branch.ts"
import { currentRef } from "../git/git.ts"
import { type Difference, type Trees, treesOf } from "../git/trees.ts"
import type { TaskBranch } from "../run/events.ts"
import { whereLeft } from "../run/result.ts"
import type { Run, TaskState } from "../run/state.ts"
import { isOldWorktree } from "../workspace/old-worktrees.ts"
import { stateOf } from "../workspace/pool.ts"
import { tenancyAt } from "../workspace/tenancy.ts"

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

/** Oldest first, and without what git has lost. Only `store` is written to. */
export async function workOf(run: Run, states: TaskState[], store: string): Promise<Part[]> {
  const stores = [editsFolder(run.id), snapshotFolder(run.id)].filter((folder) => existsSync(folder))
  const trees = await Promise.try(() => treesOf(checkoutOfRun(run), store, stores)).catch(() => undefined)
  if (!trees) return []
  let snapshot: Promise<string> | undefined
  const now = (): Promise<string> => (snapshot ??= trees.snapshot())

  const settled = states.filter(({ outcome, landings }) => outcome || landings.length > 0)
  const { pieces } = await findPieces(run, settled)
  const pending = await askingGit.map(states.filter(hasPendingWork), (state) =>
    (state.workspace ? apart(state, state.workspace, trees) : inCheckout(run, state, trees, now)).catch(() => []),
  )
  const recorded = pieces.map(({ state, differences, range }): Part => {
    const source = !range ? "checkout" : whereLeft(state) === "kept" ? "branch" : "landed"
    return { state, source, trees, differences, away: awayLabel(state) }
  })
  return [...recorded, ...pending.flat().filter(({ differences }) => differences.length > 0)]
}

/** A task that was sent back has work that landed, and more that has not. */
function hasPendingWork(state: TaskState): boolean {
  return state.outcome ? Boolean(state.outcome.changes?.keptBranch) && whereLeft(state) !== "kept" : !state.landed
}

async function apart(state: TaskState, workspace: TaskBranch, trees: Trees): Promise<Part[]> {
  const away = "not landed"
  const unsaved = state.outcome ? undefined : await unsavedWork(workspace)
  if (unsaved) {
    const { directory, base, leaveOut } = unsaved
    const own = await treesOf(directory, trees.store)
    const isWork = ({ path }: Difference): boolean => !leaveOut.some((left) => `${path}/`.startsWith(`${left}/`))
    const differences = (await own.differences(base, await own.snapshot())).filter(isWork)
    const place = `Its work so far is in the workspace ${directory}, and will be saved on the branch ${workspace.branch}.`
    return [{ state, source: "worktree", trees: own, differences, away, place }]
  }
  const { base, commit } = await candidateOf(workspace)
  const place = state.outcome ? undefined : `Its work so far is on the branch ${workspace.branch}.`
  return [{ state, source: "branch", trees, differences: await trees.differences(base, commit), away, place }]
}

type Unsaved = { directory: string; base: string; leaveOut: string[] }

/** Workspaces are reused, so the folder that a task last had may be another's. */
async function unsavedWork({ directory, branch, base, setupFiles = [] }: TaskBranch): Promise<Unsaved | undefined> {
  if (!directory || !existsSync(directory)) return undefined
  if (isOldWorktree(directory) && (await currentRef(directory)) === `refs/heads/${branch}`)
    return { directory, base, leaveOut: setupFiles }
  const work = await tenancyAt(stateOf(directory))
  return work?.branch === branch ? work : undefined
}

/** What has changed in the checkout since the task began, but for what other tasks are known to have done. */
async function inCheckout(run: Run, state: TaskState, trees: Trees, now: () => Promise<string>): Promise<Part[]> {
  const { firstBaseline, written = [] } = state
  if (!firstBaseline) return []
  const others = run.tasks.values().filter((other) => other !== state)
  const theirs = new Set(
    others.flatMap((other) => [...(other.written ?? []), ...(other.outcome?.changes?.files ?? [])]),
  )
  const all = await trees.differences(firstBaseline, await now())
  const differences = all.filter(({ path }) => written.includes(path) || !theirs.has(path))
  const unsure = differences.map(({ path }) => path).filter((path) => !written.includes(path))
  return [{ state, source: "checkout", trees, differences, unsure, place: "Its edits so far are in your checkout." }]
}
