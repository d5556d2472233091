// What a user may do with the work of a run that is not running.

import { join } from "node:path"
import { messageOf } from "../../base/errors.ts"
import { listed } from "../../base/format.ts"
import { sessionState } from "../../base/session-state.ts"
import { withLock } from "../../git/lock.ts"
import { storageOf } from "../../git/store.ts"
import { claimRun, releaseRun } from "../../journal/ownership.ts"
import { appendEvent, readRun, runsSince, type StoredRun } from "../../journal/runs.ts"
import { makeMove } from "../../landing/move.ts"
import { HalfMoved, InTheWay, retrying } from "../../landing/obstacles.ts"
import type { RunEvent } from "../../run/events.ts"
import { doubtOf, hasKeptWork, isWithUser, placeOf, resultOf, whereIs, whereLeft } from "../../run/result.ts"
import { dependantsOf, isContender, predecessorsOf, type Run, type TaskState, taskStatus } from "../../run/state.ts"
import { succeeded } from "../../run/task.ts"
import { topOf } from "../folders.ts"
import { noteMove } from "../job/news.ts"
import { recordMoves, storeOf } from "../landing/moves.ts"
import { cleanUpAfter, recoverMovesOf } from "../recovery.ts"
import { deletionsFor, hasOwnBranch } from "./discard.ts"
import { chosenTasks, filesOf, idsOf, piecesOf } from "./pieces.ts"
import {
  backOntoBranch,
  inWorkingTree,
  outOfBranch,
  type PlannedMove,
  type Planner,
  type Selection,
} from "./planners.ts"

export type Action = "apply" | "undo" | "discard"

/** `says` tells exactly what would change, and `paths` are those files. `risk` is for the user to accept first. */
export type Intent = { says: string; risk?: string; paths: string[]; movesBranch: boolean; carryOut(): Promise<string> }

/** Works out an action on a run or one task. Throws, with nothing changed, when it cannot be done. */
export async function intend(action: Action, { id, status }: StoredRun, task?: string): Promise<Intent> {
  if (status === "running") refuse(`${id} has not ended. Wait for it, or cancel it.`)
  await cleanUpAfter({ id })
  const run = readRun(id) as StoredRun
  if (action !== "discard") refuseLeftWorkspace(run)
  return (action === "discard" ? toDiscard(run, task) : toMove(action, run, task)).catch(refuse)
}

const warned = sessionState<{ says?: string }>(() => ({}))

/** A chat has no dialog, so a risky action is refused with its warning, and done when it is asked for again. */
export function confirmByRepeating(sessionID: string, { says, risk }: Intent): void {
  const last = warned(sessionID)
  const isRepeat = last.says === says
  last.says = risk && !isRepeat ? says : undefined
  if (last.says) throw new Error(`Nothing was changed yet. Warning: ${risk} To go ahead all the same, ask again.`)
}

/** Whether the action has anything to do in this run or, where a task is named, whether that is in it. */
export function canBeHandled(action: Action, run: StoredRun, task?: string): boolean {
  return task ? run.tasks.has(task) : hasWorkFor(action, run)
}

/** Whether the journal shows work for the action. `intend` may still find that git no longer has it. */
export function hasWorkFor(action: Action, run: StoredRun, task?: string): boolean {
  const fits = {
    apply: isAway,
    undo: isWithUser,
    discard: (_: Run, state: TaskState): boolean => hasKeptWork(state) || (!task && hasOwnBranch(run, state)),
  }[action]
  return run.status !== "running" && chosenTasks(run, task, action === "discard").some((state) => fits(run, state))
}

async function toMove(action: "apply" | "undo", run: StoredRun, task: string | undefined): Promise<Intent> {
  const states = action === "apply" ? toApply(run, task) : toUndo(run, task)
  const storage = storageOf(topOf(run, run.directory), run.id)
  const store =
    run.start || run.landing || states.some(({ changes }) => changes?.edits) ? await storeOf(run) : undefined
  const pieces = store ? await piecesOf(store, run, states) : []
  const covered = new Set([
    ...filesOf(pieces.filter(({ by }) => !by)),
    ...states.flatMap(({ writes = [] }) => writes.map(({ path }) => path)),
  ])
  const inPlace = action === "undo" ? states.filter(({ task }) => !task.isolate) : []
  const nested = inPlace.length > 0 ? nestedRunsOf(run) : []
  const leftBy = (own: TaskState[]): string[] => notUndone(own, covered, nested)
  const scope = inPlace.length > 0 ? ["For work in place, this covers what its file tools wrote, and no more."] : []
  const unsure = leftBy(inPlace)
  const withLeft = (event: RunEvent): RunEvent => {
    if (event.type !== "moved" || unsure.length === 0) return event
    const own = leftBy(inPlace.filter(({ task }) => task.id === event.task))
    return { ...event, left: [event.left, ...own].filter(Boolean).join(" ") || undefined }
  }
  if (covered.size === 0) {
    const lack =
      action === "apply"
        ? "work that was kept, undone or put on a branch"
        : "recorded work in the checkout or on a branch"
    throw new Error([`${task ?? run.id} has no ${lack}.`, ...scope, ...unsure].join(" "))
  }

  const isCommit = (state: TaskState): boolean =>
    action === "undo"
      ? whereIs(run, state) === "commits"
      : whereIs(run, state) === "out" && whereLeft(run, state) === "commits"
  const groups = Map.groupBy(states, (state) => (isCommit(state) ? placeOf(run, state).target : ""))
  const planners = [...groups].map(([target, own]): Planner => {
    const members = new Set(own)
    const work: Selection = {
      run,
      storage,
      store,
      states: own,
      pieces: pieces.filter(({ state }) => members.has(state)),
    }
    const onBranch = action === "undo" ? outOfBranch : backOntoBranch
    return (isReal) =>
      store && target
        ? onBranch({ ...work, store }, placeOf(run, own[0] as TaskState), isReal)
        : inWorkingTree(work, action === "apply" ? "in" : "out")
  })
  const plans = await retrying(() => Promise.all(planners.map((plan) => plan(false))))

  async function make(current: Run): Promise<string> {
    const made: PlannedMove[] = []
    for (const [index, planner] of planners.entries()) {
      const step = retrying(async () => {
        const plan = await planner(true)
        if (plan.says !== plans[index]?.says) throw new Error("Something changed meanwhile. Ask again.")
        await makeMove(storage, plan.move, plan.events.map(withLeft))
        made.push(plan)
      })
      await step.catch((error) =>
        refuse(
          error,
          made.map(({ says }) => says),
        ),
      )
      await recordMoves(storage, current, (event) => appendEvent(current, event))
    }
    noteMove(run.sessionID, `${run.id}: ${made.map(({ says }) => says).join(" ")}`)
    if (action === "apply") return "Applied. Its checks were not run again; undo takes it out."
    const left = [...new Set(made.flatMap(({ left }) => left ?? [])), ...unsure]
    return left.length > 0 ? `Taken out in part. ${left.join(" ")}` : "Undone. Apply brings it back."
  }

  const risk = riskOf(action, run, states)
  const warnings = [...(risk ? [risk] : []), ...(action === "apply" ? doubtsAbout(run, states) : [])]
  return {
    says: [...plans.map(({ says }) => says), ...scope, ...warnings.map((warning) => `Warning: ${warning}`)].join("\n"),
    risk,
    paths: plans.flatMap(({ files }) => files.map((file) => join(storage.checkout, file))),
    movesBranch: plans.some(({ move }) => move.branch),
    carryOut: () => owning(run, (current) => withLock(storage.checkout, () => make(current))),
  }
}

/** A sentence each on what an undo of these tasks in place leaves: files that it does not cover, and runs that they started. */
function notUndone(states: TaskState[], covered: Set<string>, nested: StoredRun[]): string[] {
  const files = states
    .flatMap(({ changes, written }) => changes?.files ?? written ?? [])
    .filter((file) => !covered.has(file))
  const runs = nested.filter(({ parent }) => states.some(({ task }) => task.id === parent?.task)).map(({ id }) => id)
  return [
    ...(files.length > 0 ? [`These are left, as their changes may be the user's own: ${listed(files)}.`] : []),
    ...(runs.length > 0 ? [`It started runs whose work is left, to be undone by their ids: ${listed(runs)}.`] : []),
  ]
}

async function toDiscard(run: Run, task: string | undefined): Promise<Intent> {
  const deletions = await deletionsFor(run, task)
  const ways = deletions.flatMap(({ wayBack }) => wayBack ?? [])
  async function make(current: Run): Promise<string> {
    for (const { make, events } of deletions) {
      await make().catch(refuse)
      for (const event of events) appendEvent(current, event)
    }
    return ways.length > 0 ? `Discarded. Until git collects it, this brings it back: ${listed(ways)}` : "Discarded."
  }
  const says = deletions.map(({ says }) => says).join("\n")
  return { says, paths: [], movesBranch: ways.length > 0, carryOut: () => owning(run, make) }
}

/** Throws for a run that worked in a child's workspace, once that child has left: its work is part of the child's now. */
function refuseLeftWorkspace({ id, parent }: Run): void {
  const outer = parent && readRun(parent.run)
  const state = parent && outer?.tasks.get(parent.task)
  if (state?.workspace && !(outer?.status === "running" && taskStatus(state) === "working"))
    refuse(`${id} worked in the workspace of ${parent?.task}, a task of ${outer?.id}. Name that run instead.`)
}

/** The runs that this one's children started, and whose work the user has. */
function nestedRunsOf({ id, repository, createdAt }: StoredRun): StoredRun[] {
  return runsSince(repository, createdAt).filter((other) => other.parent?.run === id && hasWorkFor("undo", other))
}

/** Acts on the run if it is still as it was when the action was worked out. */
async function owning(run: Run, act: (current: Run) => Promise<string>): Promise<string> {
  if (!claimRun(run.id)) refuse(`${run.id} is running again.`)
  try {
    const current = readRun(run.id) as Run
    await recoverMovesOf(current)
    const versionOf = (each: Run): unknown => [
      each.moves,
      each.resumedAt,
      [...each.tasks.values()].map(({ isDiscarded }) => isDiscarded),
    ]
    if (!Bun.deepEquals(versionOf(current), versionOf(run))) refuse("Something changed meanwhile. Ask again.")
    return await act(current)
  } finally {
    releaseRun(run.id)
  }
}

/** The tasks to apply. Those that failed their checks are chosen only when there is nothing else to apply. */
function toApply(run: Run, task: string | undefined): TaskState[] {
  const away = chosenTasks(run, task).filter((state) => isAway(run, state))
  const sound = away.filter((state) => whereIs(run, state) !== "kept" || state.merged || succeeded(state.outcome))
  return sound.length > 0 ? sound : away
}

/** The tasks to undo. Work in the checkout goes first, and the run's own branch is changed only when none is left. */
function toUndo(run: Run, task: string | undefined): TaskState[] {
  const present = chosenTasks(run, task, true).filter((state) => isWithUser(run, state))
  const here = present.filter((state) => !isOnOwnBranch(run, state))
  return here.length > 0 ? here : present
}

/** A warning when an undo takes out what other work needs, or an apply brings work without what it needs. */
function riskOf(action: "apply" | "undo", run: Run, states: TaskState[]): string | undefined {
  const moving = new Set(states)
  const others = (all: TaskState[]): TaskState[] =>
    all.filter((state) => !moving.has(state) && !isContender(run, state))
  if (action === "undo") {
    const isApplying = states.some((state) => !isOnOwnBranch(run, state))
    const stay = others(dependantsOf(run, states)).filter(
      (state) => isWithUser(run, state) && !(isApplying && isOnOwnBranch(run, state)),
    )
    return stay.length > 0 ? `the work of ${listed(idsOf(stay))} needs this, and stays.` : undefined
  }
  const needs =
    states.length < run.tasks.size
      ? states.filter(({ task }) => task.needs.length > 0).flatMap((state) => predecessorsOf(run, state))
      : []
  const lacking = others(needs).filter((state) => isAway(run, state) || whereIs(run, state) === "nowhere")
  return lacking.length > 0
    ? `this needs the work of ${listed(idsOf(lacking))}, which is not in the checkout.`
    : undefined
}

/** Why this work was not verified, which whoever applies it should hear again. */
function doubtsAbout(run: Run, states: TaskState[]): string[] {
  const altered = [...new Set(states.flatMap(({ changes }) => changes?.alteredTests ?? []))]
  return states
    .flatMap((state) => {
      const isDoubted = doubtOf(run, state) || !succeeded(state.outcome)
      const verb = state.outcome?.status === "failed" ? "" : "was "
      if (isDoubted) return [`${state.task.id} ${verb}${resultOf(run, state).verdict}`]
      return state.merged ? [`${state.task.id} has not passed the gate`] : []
    })
    .concat(altered.length > 0 ? [`it changes existing tests: ${listed(altered)}`] : [])
}

function isOnOwnBranch(run: Run, state: TaskState): boolean {
  return whereIs(run, state) === "commits" && hasOwnBranch(run, state)
}

function isAway(run: Run, state: TaskState): boolean {
  return ["out", "kept"].includes(whereIs(run, state) ?? "") || isOnOwnBranch(run, state)
}

/** `done` is what was carried out before it failed. */
function refuse(error: unknown, done: string[] = []): never {
  if (error instanceof HalfMoved) throw error
  const whose = error instanceof InTheWay && error.tasks.length > 0 ? ` of ${listed(error.tasks)}` : ""
  const why =
    error instanceof InTheWay
      ? `The work${whose} conflicts with later changes to ${listed(error.files)}.`
      : messageOf(error)
  throw new Error(`${done.length > 0 ? `Only this was done: ${done.join(" ")}` : "Nothing was changed."} ${why}`)
}
