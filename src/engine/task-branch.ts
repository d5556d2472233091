import pLimit from "p-limit"
import { messageOf } from "../base/errors.ts"
import { deleteBranch, freeBranchName, isCheckedOut } from "../git/branches.ts"
import { changesBetween, uncommittedFiles } from "../git/changes.ts"
import { commitOf, git, isAncestor, tryGit } from "../git/git.ts"
import { withLock } from "../git/lock.ts"
import { baseOf, tipOf } from "../landing/tips.ts"
import type { LandingPlace, TaskBranch } from "../run/events.ts"
import type { Run, TaskState } from "../run/state.ts"
import { branchOnly, type Candidate, type Changes, failure, type Task } from "../run/task.ts"
import { keptFolder } from "../workspace/kept.ts"
import { recoverWork } from "../workspace/leasing.ts"
import { isOldWorktree, removeOldWorktree } from "../workspace/old-worktrees.ts"
import { finding } from "./attempt/checks.ts"
import { endTask, type LiveTask, record, recordAhead } from "./live.ts"
import { keptNotices } from "./report/notices.ts"

/** For the commits on a task's own branch. */
export function commitMessage(task: Task): string {
  return task.isolate?.message ?? task.description ?? `Work on ${task.id}`
}

/** `<run>/<task>`, fit for refs and folders. */
export function nameOf(run: Run, { task }: TaskState): string {
  return `${run.id}/${safeName(task.id)}`
}

/** A continued child's work goes where its first task's would have gone. */
export function placeOf(run: Run, { workspace }: TaskState): LandingPlace {
  return workspace ?? (run.landing as LandingPlace)
}

/** Gives a task its branch: the one it had, with all its work on it, or a new one at the user's tip. */
export async function openBranch(task: LiveTask): Promise<TaskBranch & { keptFolder: string }> {
  const { live, state } = task
  const place = live.run.landing as LandingPlace
  const name = nameOf(live.run, state)
  await refuseUncommittedNeeds(task, place)
  const known = await branchOf(live.run, state)
  await rescueWork(state, known)
  const tip = known && (await commitOf(known.checkout, `refs/heads/${known.branch}`))
  const earlier = { keptFolder: keptFolder(name), ...known }
  // The user may be looking at the kept branch, and it must not move under them.
  if (tip && !(await isCheckedOut(known.checkout, known.branch))) {
    if (!state.workspace) record(live, { type: "workspace", task: state.task.id, workspace: known })
    return { ...known, ...earlier }
  }

  const base = await startingPoint(live.run, place)
  const origin = tip ? known : { ...place, base }
  const branch = await freeBranchName(origin.checkout, state.task.isolate?.branch ?? `ultra/${name}`)
  const workspace = { ...earlier, ...origin, branch }
  recordAhead(task, { type: "workspace", task: state.task.id, workspace })
  await git(origin.checkout, ["update-ref", `refs/heads/${branch}`, tip || base, ""])
  const addedNothing = state.candidate && state.candidate.commit === state.candidate.base
  if (known && !tip && state.answerStands && !addedNothing) {
    finding(task, "branch", "The branch with the earlier work is gone. Do the task again.")
  }
  return workspace
}

/** The branch that a run lands on is made with its first task's, so that a run which never starts leaves none. */
async function startingPoint(run: Run, place: LandingPlace): Promise<string> {
  const isUnused = place.land === "branch" && run.tasks.values().every(({ landings }) => landings.length === 0)
  if (isUnused)
    await withLock(place.checkout, "branches", () =>
      tryGit(place.checkout, ["update-ref", place.target, run.start ?? "HEAD", ""]),
    )
  return tipOf(place)
}

export async function candidateOf(workspace: TaskBranch): Promise<Candidate> {
  const commit = await git(workspace.checkout, ["rev-parse", `refs/heads/${workspace.branch}`])
  return { base: await baseOf(workspace, commit), commit }
}

/** What the task's branch has that the user's lacks. */
export async function changesOn(workspace: TaskBranch): Promise<Changes> {
  const { base, commit } = await candidateOf(workspace)
  return changesBetween(workspace.checkout, [base, commit])
}

/**
 * Removes a task's branch unless it holds work that did not land, and says what it changed and where that is.
 * `isSpent` says that the user has all of its latest candidate.
 */
export async function closeBranch(
  run: Run,
  state: TaskState,
  isSpent = Boolean(state.landed),
): Promise<Changes | undefined> {
  const { landed } = state
  const known = await branchOf(run, state)
  const arrived = landed && {
    ...(await changesBetween(placeOf(run, state).checkout, [landed.from, landed.to])),
    landed,
  }
  if (!known) return arrived
  await rescueWork(state, known)
  const { checkout, branch, base, target } = known
  const tip = await commitOf(checkout, `refs/heads/${branch}`)
  const holdsWork =
    tip &&
    tip !== base &&
    !(isSpent && tip === (state.candidate?.commit ?? tip)) &&
    !(await isAncestor(checkout, tip, target))
  const spare = (error: unknown): string => `The spare branch ${branch} could not be removed: ${messageOf(error)}`
  const leftOver = (tip && !holdsWork && (await deleteBranch(checkout, branch).catch(spare))) || []
  const changes = arrived ?? (holdsWork ? await changesOn(known) : branchOnly(undefined))
  const notices = (await keptNotices(known.keptFolder)).concat(leftOver)
  return { ...changes, keptBranch: holdsWork ? branch : undefined, notices }
}

/** A thousand queued tasks may be cancelled at once. */
const searching = pLimit(16)

/** The journal lacks a branch that was made while the disk was full, but its name says whose it is. */
async function branchOf(run: Run, state: TaskState): Promise<TaskBranch | undefined> {
  if (state.workspace || !run.wasResumed || !run.landing) return state.workspace
  const { checkout, target, land } = run.landing
  const name = nameOf(run, state)
  for (const branch of [`ultra/${name}`, `ultra-${name}`]) {
    const { ok, stdout } = await searching(() => tryGit(checkout, ["merge-base", target, `refs/heads/${branch}`]))
    if (ok) return { checkout, target, land, branch, base: stdout.trim(), keptFolder: keptFolder(name) }
  }
  return undefined
}

/** Moves to the branch what a dead process left in the task's folder. */
async function rescueWork({ task, spans, answerStands }: TaskState, workspace: TaskBranch | undefined): Promise<void> {
  if (!workspace) return
  const { directory, branch } = workspace
  if (!directory || !isOldWorktree(directory)) return recoverWork(workspace.checkout, branch)
  // By then the child's work is committed, and anything else is what a check left.
  const isSaved = answerStands && spans.findLast(({ phase }) => phase !== "queued")?.phase !== "working"
  const message = `Unfinished: ${commitMessage(task).split("\n")[0]}`
  await removeOldWorktree({ ...workspace, directory }, isSaved ? undefined : message)
}

/** A workspace starts from a commit, so it would lack what a need wrote in the shared checkout. */
async function refuseUncommittedNeeds(task: LiveTask, { checkout, land }: LandingPlace): Promise<void> {
  if (land === "changes") return
  const { tasks } = task.live.run
  const needs = task.state.task.needs.flatMap((id) => tasks.get(id)?.items ?? [id]).map((id) => tasks.get(id))
  const files = needs.flatMap((need) => (need?.task.isolate ? [] : (need?.outcome?.changes?.files ?? [])))
  if (files.length === 0) return
  const missing = (await uncommittedFiles(checkout)).map(({ path }) => path).filter((file) => files.includes(file))
  if (missing.length === 0) return
  const detail = `its needs left ${missing.join(", ")} uncommitted, which a workspace would lack. Isolate both tasks or neither, or use land: "changes".`
  endTask(task, failure("setup", detail))
}

/** Fit for a branch and a folder on any system. The hash keeps ids that differ only in dropped characters apart. */
export function safeName(id: string): string {
  if (/^[a-z0-9][a-z0-9_-]{0,39}$/.test(id)) return id
  const readable =
    id
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join("-")
      .slice(0, 30) ?? "task"
  return `${readable}-${Bun.hash.crc32(id).toString(36)}`
}
