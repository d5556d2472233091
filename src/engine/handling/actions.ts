// What a user may do with the work of a run that has ended.
import { join } from "node:path"
import { messageOf } from "../../base/errors.ts"
import { listed } from "../../base/format.ts"
import { asShellText } from "../../base/shell-syntax.ts"
import { deleteBranch, isCheckedOut } from "../../git/branches.ts"
import { commitOf, git } from "../../git/git.ts"
import { withLock } from "../../git/lock.ts"
import { claimRun, releaseRun } from "../../journal/ownership.ts"
import { appendEvent, readRun, type StoredRun } from "../../journal/runs.ts"
import type { LandingPlace, RunEvent, Whereabouts } from "../../run/events.ts"
import { branchName, doubtOf, resultOf, whereIs, whereLeft } from "../../run/result.ts"
import type { Run, TaskState } from "../../run/state.ts"
import { succeeded } from "../../run/task.ts"
import { placeOf } from "../task-branch.ts"
import { backOntoBranch, inWorkingTree, outOfBranch, type Step } from "./moves.ts"
import { checkoutOfRun, chosenTasks, filesOf, type Piece, piecesOf } from "./pieces.ts"

export type Action = "apply" | "undo" | "discard"

/** `says` tells exactly what would change, and `paths` are those files. */
export type Intent = { says: string; paths: string[]; movesBranch: boolean; carryOut(): Promise<string> }

const DONE: Record<Action, string> = {
  apply: "Applied. Its checks were not run again; undo takes it out.",
  undo: "Undone. Apply brings it back.",
  discard: "Discarded.",
}

/** Works out an action on a run or one task. Throws, with nothing changed, when it cannot be done. */
export async function intend(action: Action, run: StoredRun, task?: string): Promise<Intent> {
  const plan = async (current: Run): Promise<Step[]> => {
    if (current.endedAt === undefined) throw new Error(`${run.id} has not ended. Wait for it, or cancel it.`)
    return { apply, undo, discard }[action](current, task)
  }
  const steps = await plan(run).catch(refuse)
  const warnings = action === "apply" ? doubtsAbout(run, steps) : []
  const checkout = checkoutOfRun(run)
  const says = steps.map((step) => step.says).join("\n")

  async function carryOut(): Promise<string> {
    if (!claimRun(run.id)) refuse(`${run.id} is running again.`)
    try {
      const current = readRun(run.id) as Run
      const fresh = await plan(current).catch(refuse)
      if (fresh.map((step) => step.says).join("\n") !== says) refuse("Something changed meanwhile. Ask again.")
      for (const { make, events } of fresh) {
        await make()
        for (const event of events) appendEvent(current, event)
      }
      const ways = fresh.flatMap(({ wayBack }) => wayBack ?? [])
      return ways.length > 0
        ? `${DONE[action]} Until git collects it, this brings it back: ${listed(ways)}`
        : DONE[action]
    } finally {
      releaseRun(run.id)
    }
  }

  return {
    says: [says, ...warnings].join("\n"),
    paths: steps.flatMap(({ files }) => files.map((file) => join(checkout, file))),
    movesBranch: steps.some(({ movesBranch }) => movesBranch),
    carryOut: () => withLock(checkout, "landing", carryOut),
  }
}

/** Whether the action has anything to do in this run or, where a task is named, whether that is in it. */
export function canBeHandled(action: Action, run: StoredRun, task?: string): boolean {
  return task ? run.tasks.has(task) : hasWorkFor(action, run)
}

/** By the journal alone, so `intend` may still find that git no longer agrees. */
export function hasWorkFor(action: Action, run: Run, task?: string): boolean {
  const fits = {
    apply: isAway,
    undo: isWithUser,
    discard: task ? hasKeptBranch : hasBranch,
  }[action]
  return run.endedAt !== undefined && chosenTasks(run, task, action === "discard").some(fits)
}

/** Whoever brings work back should hear again why it was in doubt. */
function doubtsAbout(run: Run, steps: Step[]): string[] {
  const ids = steps.flatMap(({ events }) => events.flatMap((event) => (event.type === "moved" ? [event.task] : [])))
  return ids.flatMap((id) => {
    const state = run.tasks.get(id) as TaskState
    const isDoubted = doubtOf(run, state) || !succeeded(state.outcome)
    const verb = state.outcome?.status === "failed" ? "" : "was "
    return isDoubted ? [`Warning: ${id} ${verb}${resultOf(run, state).verdict}`] : []
  })
}

function isOnOwnBranch(state: TaskState): boolean {
  return whereIs(state) === "commits" && state.workspace?.land === "branch"
}

function hasBranch(state: TaskState): boolean {
  return isOnOwnBranch(state) || hasKeptBranch(state)
}

function hasKeptBranch(state: TaskState): boolean {
  return Boolean(state.outcome?.changes?.keptBranch) && whereIs(state) !== "nowhere"
}

function isAway(state: TaskState): boolean {
  return whereIs(state) === "out" || whereIs(state) === "kept" || isOnOwnBranch(state)
}

function isWithUser(state: TaskState): boolean {
  return whereIs(state) === "working-tree" || whereIs(state) === "commits"
}

/** Work that did not land comes along only when there is no other. */
async function apply(run: Run, task: string | undefined): Promise<Step[]> {
  const away = chosenTasks(run, task).filter(isAway)
  const landed = away.filter((state) => whereIs(state) !== "kept")
  const pieces = await piecesOf(run, landed.length > 0 ? landed : away)
  if (pieces.length === 0) throw new Error(`${task ?? run.id} has no work that was kept, undone or put on a branch.`)
  const wasCommit = ({ state }: Piece): boolean => whereIs(state) === "out" && whereLeft(state) === "commits"
  const edits = pieces.filter((piece) => !wasCommit(piece))
  return [
    ...(await onBranches(run, pieces.filter(wasCommit), backOntoBranch)),
    ...(edits.length > 0 ? [await inWorkingTree(run, edits, "in", () => "working-tree")] : []),
  ]
}

async function undo(run: Run, task: string | undefined): Promise<Step[]> {
  const present = chosenTasks(run, task, true).filter(isWithUser)
  // What was applied from a branch goes first, and leaves that branch as it is.
  const states = present.some((state) => !isOnOwnBranch(state))
    ? present.filter((state) => !isOnOwnBranch(state))
    : present
  const pieces = await piecesOf(run, states)
  const known = filesOf(pieces)
  const unsure = states
    .flatMap(({ task, outcome }) => (task.isolate ? [] : (outcome?.changes?.files ?? [])))
    .filter((file) => !known.includes(file))
  const doubt = unsure.length > 0 ? ` These are left, as their changes may be the user's own: ${listed(unsure)}.` : ""
  if (pieces.length === 0)
    throw new Error(`${task ?? run.id} has no recorded work in the checkout or on a branch.${doubt}`)

  const [commits = [], edits = []] = ["commits", "working-tree"].map((where) =>
    pieces.filter(({ state }) => whereIs(state) === where),
  )
  const before = (state: TaskState): Whereabouts =>
    whereLeft(state) === "working-tree" ? "out" : (whereLeft(state) ?? "out")
  const fromTree = edits.length > 0 ? [await inWorkingTree(run, edits, "out", before)] : []
  const steps = [...(await onBranches(run, commits, outOfBranch)), ...fromTree]
  return steps.map((step, index) => (index === steps.length - 1 ? { ...step, says: step.says + doubt } : step))
}

async function discard(run: Run, task: string | undefined): Promise<Step[]> {
  const states = chosenTasks(run, task, true)
  const gone = ({ task }: TaskState): RunEvent => ({ type: "moved", task: task.id, to: "nowhere" })
  const branches = new Map<string, RunEvent[]>(
    states.flatMap((state) => {
      const kept = state.outcome?.changes?.keptBranch
      const deleted: RunEvent = { type: "branch-deleted", task: state.task.id }
      return kept ? [[kept, whereIs(state) === "kept" ? [gone(state), deleted] : [deleted]]] : []
    }),
  )
  const own = states.filter(isOnOwnBranch)
  if (!task && run.landing && own.length > 0 && (await holdsOnly(run, run.landing, own)))
    branches.set(branchName(run.landing.target), own.map(gone))

  const checkout = checkoutOfRun(run)
  const steps: Step[] = []
  for (const [branch, events] of branches) {
    const tip = await commitOf(checkout, `refs/heads/${branch}`)
    if (!tip) continue
    if (await isCheckedOut(checkout, branch)) throw new Error(`The branch ${branch} is checked out.`)
    steps.push({
      says: `Delete the branch ${branch}, at ${tip.slice(0, 10)}.`,
      wayBack: `\`git branch ${asShellText(branch, "")} ${tip.slice(0, 10)}\``,
      files: [],
      movesBranch: true,
      make: () => deleteBranch(checkout, branch),
      events,
    })
  }
  if (steps.length === 0)
    throw new Error(`${task ?? run.id} has no branch of its own. To take out work that landed, undo it.`)
  return steps
}

/** A branch that the run only carried on, or that the user has added to, is not the run's to delete. */
async function holdsOnly(
  run: Run,
  { checkout, target, isCarriedOn }: LandingPlace,
  states: TaskState[],
): Promise<boolean> {
  if (isCarriedOn || !(await commitOf(checkout, target))) return false
  const landed = (await piecesOf(run, states)).map(({ range }) => range?.to)
  const commits = (await git(checkout, ["rev-list", target, `^${run.start}`])).split("\n")
  return commits.every((commit) => landed.includes(commit))
}

async function onBranches(
  run: Run,
  pieces: Piece[],
  move: (place: LandingPlace, pieces: Piece[]) => Promise<Step>,
): Promise<Step[]> {
  const groups = Map.groupBy(pieces, ({ state }) => placeOf(run, state).target)
  const steps = await Promise.all([...groups.values()].map((own) => move(placeOf(run, (own[0] as Piece).state), own)))
  return steps.map((step) => ({ ...step, movesBranch: true }))
}

function refuse(error: unknown): never {
  throw new Error(`Nothing was changed. ${messageOf(error)}`)
}
