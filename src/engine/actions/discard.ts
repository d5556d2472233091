// Deletes kept work, and a branch that a run made.

import { removeTree } from "../../base/folders.ts"
import { listed } from "../../base/format.ts"
import { asShellText } from "../../base/shell-syntax.ts"
import { deleteBranch, isCheckedOut } from "../../git/branches.ts"
import { commitOf, git } from "../../git/git.ts"
import type { LandingPlace, RunEvent, TaskBranch } from "../../run/events.ts"
import { branchName, hasKeptWork, isApplied, placeOf, whereIs, whereLeft } from "../../run/result.ts"
import type { Run, TaskState } from "../../run/state.ts"
import { taskFolder } from "../folders.ts"
import { isOnlyOurs } from "../landing/older-runs.ts"
import { chosenTasks, idsOf } from "./pieces.ts"

/** `wayBack` is a command that reverses it. */
export type Deletion = { says: string; wayBack?: string; make(): Promise<unknown>; events: RunEvent[] }

/** Its commits went onto a branch that is the run's own, wherever else the work is by now. */
export function hasOwnBranch(run: Run, state: TaskState): boolean {
  return whereLeft(run, state) === "commits" && placeOf(run, state).land === "branch"
}

export async function deletionsFor(run: Run, task: string | undefined): Promise<Deletion[]> {
  const states = chosenTasks(run, task, true)
  const eventsOf = (own: TaskState[]): RunEvent[] =>
    own.flatMap((state): RunEvent[] => {
      const deleted = { type: "branch-deleted", task: state.task.id } as const
      const staysWithUser = isApplied(state) || (whereIs(run, state) !== "kept" && !hasOwnBranch(run, state))
      return staysWithUser ? [deleted] : [{ type: "moved", task: state.task.id, to: "nowhere" }, deleted]
    })
  async function ofBranch(checkout: string, branch: string, own: TaskState[]): Promise<Deletion[]> {
    const tip = await commitOf(checkout, `refs/heads/${branch}`)
    if (!tip) return []
    if (await isCheckedOut(checkout, branch)) throw new Error(`The branch ${branch} is checked out.`)
    const wayBack = `\`git branch ${asShellText(branch, "")} ${tip.slice(0, 10)}\``
    const make = (): Promise<void> => deleteBranch(checkout, branch, tip)
    return [{ says: `Delete the branch ${branch}, at ${tip.slice(0, 10)}.`, wayBack, make, events: eventsOf(own) }]
  }

  const deletions: Deletion[] = []
  const { branches = [], store = [] } = Object.groupBy(states.filter(hasKeptWork), ({ changes }) =>
    changes?.keptBranch ? "branches" : "store",
  )
  for (const state of branches) {
    const workspace = { ...(state.workspace as TaskBranch), branch: state.changes?.keptBranch as string }
    if (!(await isOnlyOurs(workspace))) throw notOurs(workspace.branch)
    deletions.push(...(await ofBranch(workspace.checkout, workspace.branch, [state])))
  }
  if (store.length > 0) {
    const make = (): Promise<unknown> => Promise.all(store.map((state) => removeTree(taskFolder(run, state.task.id))))
    deletions.push({ says: `Delete the kept work of ${listed(idsOf(store))}.`, make, events: eventsOf(store) })
  }
  const own = task ? [] : states.filter((state) => hasOwnBranch(run, state))
  const place = run.landing as LandingPlace
  if (own.length > 0 && !place.isCarriedOn && (await commitOf(place.checkout, place.target))) {
    const landed = own.flatMap(({ landings, moved }) => [...landings, ...(moved?.ranges ?? [])])
    const commits = await git(place.checkout, ["rev-list", "--ignore-missing", place.target, `^${run.start}`, "^HEAD"])
    const isOurs = (commits.match(/\w+/g) ?? []).every((commit) => landed.some(({ to }) => to === commit))
    if (!isOurs && deletions.length === 0) throw notOurs(branchName(place.target))
    if (isOurs) deletions.push(...(await ofBranch(place.checkout, branchName(place.target), own)))
  }
  if (deletions.length === 0)
    throw new Error(
      `${task ?? run.id} has no kept work, and no branch of its own. To take out work that landed, undo it.`,
    )
  return deletions
}

function notOurs(branch: string): Error {
  return new Error(
    `The branch ${branch} holds commits that are not the run's. If they can go: git branch -D ${asShellText(branch, "")}`,
  )
}
