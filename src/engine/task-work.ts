// An isolated task's work, which is in the run's store whenever no workspace holds it.
import { existsSync } from "node:fs"
import { cp } from "node:fs/promises"
import { basename, join } from "node:path"
import pLimit from "p-limit"
import { overlap, scopeOf } from "../base/globs.ts"
import { uncommittedFiles } from "../git/changes.ts"
import { copyObjects, openStore, type Store } from "../git/store.ts"
import { restack } from "../landing/commits.ts"
import type { LandingPlace, Line, TaskBranch } from "../run/events.ts"
import { whereIs, whereLeft } from "../run/result.ts"
import { predecessorsOf, type Run, type TaskState, tipOf } from "../run/state.ts"
import { type Candidate, type Changes, failure, type Task } from "../run/task.ts"
import { changesIn } from "../verify/change.ts"
import { readWork, writeWork } from "../workspace/kept.ts"
import { recoverWork } from "../workspace/leasing.ts"
import { safeName, taskFolder } from "./folders.ts"
import { landsAsCommits } from "./landing/commits.ts"
import { isOldWorktree, removeOldWorktree, removeSpentBranch, workOnBranch } from "./landing/older-runs.ts"
import { endTask, type LiveTask, record } from "./live.ts"
import { keptNotices } from "./report/notices.ts"
import { finding } from "./task/checks.ts"

/** A thousand tasks may be resumed or cancelled at once, before any has a slot. */
const looking = pLimit(16)

/** For the commits in a task's workspace. */
export function commitMessage(task: Task): string {
  return task.isolate?.message ?? task.description ?? `Work on ${task.id}`
}

/** A task's branch and folder. Both follow from its id, so its work is found even when a full disk kept them out of the journal. */
export function ownBranch(run: Run, { task }: TaskState): TaskBranch & { keptFolder: string } {
  const branch = `${run.id}/${safeName(task.id)}`
  return { ...(run.landing as LandingPlace), branch, keptFolder: taskFolder(run, task.id) }
}

export async function workIn(workspace: TaskBranch): Promise<Candidate | undefined> {
  return workspace.base ? workOnBranch(workspace) : workspace.keptFolder ? readWork(workspace.keptFolder) : undefined
}

/** The work that a task starts from: its own so far, that of the child which it continues, or else just its base. */
export function openWork(task: LiveTask): Promise<Candidate> {
  const { live, state } = task
  const own = ownBranch(live.run, state)
  return looking(async () => {
    await refuseUncommittedNeeds(task)
    const earlier = state.workspace
    await rescueWork(live.run, state)
    const hasOther = earlier?.base || (earlier?.keptFolder && earlier.keptFolder !== own.keptFolder)
    if (earlier && hasOther) await inherit(await live.store(), live.run, earlier, own.keptFolder)
    if (earlier?.keptFolder !== own.keptFolder)
      record(live, { type: "workspace", task: state.task.id, workspace: { ...own, directory: earlier?.directory } })
    if (earlier?.base) await removeSpentBranch(earlier)
    const found = await readWork(own.keptFolder)
    if (found && found.base !== found.commit) return found
    if (!found && state.answerStands && state.candidate?.commit !== state.candidate?.base)
      finding(task, "work", "The earlier work is gone. Do the task again.")
    const base = await baseFor(task)
    await writeWork(own.keptFolder, { base, commit: base })
    return { base, commit: base }
  })
}

/**
 * The commit that a task starts on: the line with only the work that it waited for. A task that has merged before gets
 * the whole line, since it has to mend a conflict or a failure there.
 */
async function baseFor({ live, state }: LiveTask): Promise<string> {
  const { run } = live
  const line = run.line as Line
  if (state.candidate || state.sentBackAt || line.merges.length === 0) return tipOf(line)
  const { files } = state.task
  const scope = files && scopeOf(files, run.folder)
  const writers = line.merges.map(({ task }) => run.tasks.get(task) as TaskState)
  const sharing = writers.filter(({ task }) => scope && task.files && overlap(scope, scopeOf(task.files, run.folder)))
  const needed = new Set([...sharing, ...[state, ...sharing].flatMap((each) => predecessorsOf(run, each))])
  const wanted = line.merges.filter((_, index) => needed.has(writers[index] as TaskState))
  if (wanted.length === 0 || wanted.length === writers.length) return wanted.length === 0 ? line.base : tipOf(line)
  const { merges, conflicts } = await restack(await live.store(), line.base, wanted)
  // What it needs was built on other work.
  return tipOf(conflicts.size > 0 ? line : { ...line, merges })
}

/** Says what a task changed and where that is, once nothing works on it. */
export function closeWork(store: Store, run: Run, state: TaskState): Promise<Changes> {
  return looking(async () => {
    await rescueWork(run, state)
    const workspace = state.workspace ?? ownBranch(run, state)
    const work = await workIn(workspace)
    const range = state.landed ?? state.merged ?? (work && { from: work.base, to: work.commit })
    const changes = range ? await changesIn(store, range) : { files: [], alteredTests: [] }
    const held = range && changes.files.length > 0 ? { from: range.from, to: range.to } : undefined
    const kept = state.landed ? undefined : held
    if (workspace.base && !kept) await removeSpentBranch(workspace)
    const keptBranch = workspace.base && kept ? workspace.branch : undefined
    return {
      ...changes,
      landed: state.landed && held,
      kept,
      keptBranch,
      notices: await keptNotices(workspace.keptFolder),
    }
  })
}

/** Saves what a dead process left in the task's folder. */
export async function rescueWork(run: Run, state: TaskState): Promise<void> {
  const { task, spans, answerStands, workspace } = state
  if (!workspace || !isOldWorktree(workspace)) {
    const { checkout, branch } = workspace ?? ownBranch(run, state)
    return workspace || run.wasResumed ? recoverWork(checkout, branch) : undefined
  }
  // By then the child's work is committed, and anything else is what a check left.
  const isSaved = answerStands && spans.findLast(({ phase }) => phase !== "queued")?.phase !== "working"
  await removeOldWorktree(workspace, isSaved ? undefined : `Unfinished: ${commitMessage(task).split("\n")[0]}`)
}

/** Copies what another run has of a task, since that run may be removed first. */
async function inherit(store: Store, run: Run, earlier: TaskBranch, folder: string): Promise<void> {
  const { keptFolder = "", checkout, base } = earlier
  const work = await workIn(earlier)
  const from = base ? { checkout } : await openStore(checkout, basename(join(keptFolder, "..", "..")))
  if (work) await copyObjects(from, store, [work.commit, ...(run.start ? [`^${run.start}`] : [])])
  if (existsSync(keptFolder)) await cp(keptFolder, folder, { recursive: true, verbatimSymlinks: true })
  if (work) await writeWork(folder, work)
}

/** Fails a task that needs uncommitted work in the checkout, which a line of commits cannot hold. */
async function refuseUncommittedNeeds(task: LiveTask): Promise<void> {
  const { run } = task.live
  if (!landsAsCommits(run) || task.state.task.needs.length === 0) return
  const files = predecessorsOf(run, task.state)
    .filter((need) => whereIs(run, need) === "working-tree" && whereLeft(run, need) !== "commits")
    .flatMap(({ outcome }) => outcome?.changes?.files ?? [])
  const uncommitted = files.length > 0 ? await uncommittedFiles((run.landing as LandingPlace).checkout) : []
  const missing = uncommitted.map(({ path }) => path).filter((file) => files.includes(file))
  if (missing.length === 0) return
  const detail = `its needs left ${missing.join(", ")} uncommitted, which a workspace would lack. Leave out isolate: false, or use land: "changes".`
  endTask(task, failure("setup", detail))
}
