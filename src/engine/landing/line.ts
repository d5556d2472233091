// Changes a live run's line: merges a task's work, takes work off again, and starts from a newer snapshot.
import { listed } from "../../base/format.ts"
import { isSecretFile } from "../../base/secrets.ts"
import { currentRef } from "../../git/git.ts"
import { openStore, type Store } from "../../git/store.ts"
import { pathsOf } from "../../git/trees.ts"
import { MAX_UNTRACKED_MB } from "../../git/untracked.ts"
import { restack } from "../../landing/commits.ts"
import { destinationOf } from "../../landing/destination.ts"
import { mergerOn } from "../../landing/merge.ts"
import { InTheWay } from "../../landing/obstacles.ts"
import type { CheckResult, LandingPlace, Line, RunEvent } from "../../run/events.ts"
import { missingWork } from "../../run/result.ts"
import { dependantsOf, notTakenIn, type Run, type TaskState, tipOf } from "../../run/state.ts"
import { type Candidate, type Ending, failure } from "../../run/task.ts"
import { listIncluded } from "../../workspace/environment/listing.ts"
import { writeWork } from "../../workspace/kept.ts"
import { isCovered } from "../../workspace/paths.ts"
import { taskFolder } from "../folders.ts"
import { type Actor, endTask, type LiveTask, record } from "../live.ts"
import { queueUp } from "../waits.ts"
import { commitFor } from "./commits.ts"
import { storeOf } from "./moves.ts"
import { unrecordedLandings } from "./older-runs.ts"

/** Why work could not merge, for its child to mend: conflicts, or a commit hook's failure. */
export type Refusal = { conflicts: string[] } | CheckResult

/** Merges a task's work into the line, one task at a time. */
export async function mergeIntoLine(task: LiveTask, { base, commit }: Candidate): Promise<Refusal | undefined> {
  const { live, state, stop } = task
  using _turn = await queueUp(task, live.lineQueue, "merge")
  const store = await live.store()
  const from = tipOf(live.run.line as Line)
  const change = { differences: await store.differences(base, commit), base }
  const merger = base === from ? undefined : await mergerOn(store, from)
  const { differences, conflicts } = (await merger?.add(change)) ?? { ...change, conflicts: [] }
  if (conflicts.length > 0) return { conflicts }
  const tree = await (merger?.tree() ?? store.treeOf(commit))
  const to = differences.length > 0 ? await commitFor(task, differences, { tree, parent: from }) : from
  if (typeof to !== "string") return to
  stop.signal.throwIfAborted()
  record(live, { type: "merged", task: state.task.id, from, to })
  return undefined
}

/** Ends a task whose earlier work conflicts with what the user has edited since. Its child would overwrite those edits. */
export async function refuseUsersEdits(task: LiveTask, { base, commit }: Candidate): Promise<void> {
  const { live, state } = task
  if (!state.usersFiles?.length) return
  const store = await live.store()
  const merger = await mergerOn(store, (live.run.line as Line).base)
  const { conflicts } = await merger.add({ differences: await store.differences(base, commit), base })
  const files = conflicts.filter((file) => state.usersFiles?.includes(file))
  if (files.length > 0) endTask(task, notHandedOver(new InTheWay(files)))
}

export function notHandedOver(error: Error): Ending {
  return failure("landing", `it was not handed over. ${error.message}`)
}

/** The line on this base, without these tasks, those that then conflict, and those that need either. */
export async function lineWithout(
  store: Store,
  run: Run,
  line: Line,
  off: TaskState[],
  base = line.base,
): Promise<Line> {
  const ids = new Set([...off, ...dependantsOf(run, off)].map(({ task }) => task.id))
  const staying = line.merges.filter(({ task }) => !ids.has(task))
  if (staying.length === 0) return { ...line, base, merges: [] }
  const { merges, conflicts } = await restack(store, base, staying)
  const conflicting = [...conflicts.keys()].map((id) => run.tasks.get(id) as TaskState)
  return conflicting.length > 0
    ? lineWithout(store, run, line, [...off, ...conflicting], base)
    : { ...line, base, merges }
}

/** Adds to the line's base what tasks in place changed, and none of the user's own edits since the snapshot. */
export async function takeIn({ live, stop }: Actor): Promise<void> {
  const { run } = live
  const [store, line, states] = [await live.store(), run.line as Line, notTakenIn(run.tasks.values())]
  const destination = destinationOf(run.landing as LandingPlace)
  const base = destination.makesCommits
    ? (await destination.start(store)).base
    : await store.asCommit(await withWorkInCheckout(store, line.base, states, line.leftOut?.secret), line.base)
  const renewed = await lineWithout(store, run, line, [], base)
  stop.signal.throwIfAborted()
  record(live, { type: "line", line: renewed, takenIn: states.map(({ task }) => task.id) })
}

/** A tree with the files that these tasks changed in the checkout, as they are there now, `except` some. */
export async function withWorkInCheckout(
  store: Store,
  tree: string,
  states: TaskState[],
  except: string[] = [],
): Promise<string> {
  const files = new Set(states.flatMap(({ outcome }) => outcome?.changes?.files ?? []))
  const differences = files.size > 0 ? await store.differences(tree, (await store.snapshot()).tree) : []
  const own = differences.filter(({ path }) => files.has(path) && !except.includes(path))
  return store.withSide(await store.treeOf(tree), own, "after")
}

/** On a fleet worker: the commit that the coordinator's line has come to, and a task's work so far. */
export type Relayed = { tip: string; work?: Candidate & { task: string } }

/** A new run's line, and what the user must hear of it. */
export async function startLine(
  id: string,
  place: LandingPlace,
  relayed?: Relayed,
): Promise<{ line?: Line; events?: RunEvent[] }> {
  const store = await openStore(place.checkout, id)
  if (relayed?.work) await writeWork(taskFolder({ id }, relayed.work.task), relayed.work)
  const line = relayed ? { base: relayed.tip, merges: [] } : await destinationOf(place).start(store)
  return { line, events: await leftOutEvents(store, line) }
}

/** For a resume: the events that start the line again from what the user has now, with the work that waits on it. */
export async function renewLine(run: Run): Promise<RunEvent[]> {
  const store = await storeOf(run)
  const place = run.landing as LandingPlace
  const destination = destinationOf(place)
  const old = run.line
  const landed = old ? [] : await unrecordedLandings(store, run)
  if (old && !destination.makesCommits && (await currentRef(place.checkout)) !== place.target) return []
  const fresh = await destination.start(store)
  const takenAway = [...run.tasks.values()].filter((state) => missingWork(run, state))
  const line = await lineWithout(store, run, { ...fresh, merges: old?.merges ?? [] }, takenAway)
  // What the user has committed cannot be lost, so a child may merge it.
  const edited = old && !destination.makesCommits ? pathsOf(await store.differences(old.base, fresh.base)) : []
  const takenIn = notTakenIn(run.tasks.values()).map(({ task }) => task.id)
  return [...landed, { type: "line", line, edited, takenIn }, ...(await leftOutEvents(store, line))]
}

async function leftOutEvents({ checkout }: Store, { leftOut }: Line): Promise<RunEvent[]> {
  const { large = [], secret: all = [] } = leftOut ?? {}
  const included = new Set(all.length > 0 ? (await listIncluded(checkout, [""])).filter(isSecretFile) : [])
  const secret = all.filter((path) => !isCovered(path, included))
  const limits = `${MAX_UNTRACKED_MB.file} MB each and ${MAX_UNTRACKED_MB.all} MB in all`
  const notices = [
    large.length > 0 &&
      `Tasks and checks went without these untracked files, past the limit of ${limits}: ${listed(large)}.`,
    secret.length > 0 &&
      `Tasks and checks went without the uncommitted content of ${listed(secret)}, which may hold keys. An untracked one comes if .worktreeinclude names it.`,
  ].filter((notice) => typeof notice === "string")
  return notices.length > 0 ? [{ type: "advised", notices }] : []
}
