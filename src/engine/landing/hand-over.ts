import { messageOf } from "../../base/errors.ts"
import { listed } from "../../base/format.ts"
import { withLock } from "../../git/lock.ts"
import { keepRanges, type Store } from "../../git/store.ts"
import { pathsOf, SUBMODULE } from "../../git/trees.ts"
import { ignoredAmong } from "../../git/untracked.ts"
import { renewClaim } from "../../journal/ownership.ts"
import { destinationOf, type HandOver } from "../../landing/destination.ts"
import { commitRulesOf, skippedNotice } from "../../landing/hooks.ts"
import { makeMove } from "../../landing/move.ts"
import { InTheWay, retrying } from "../../landing/obstacles.ts"
import type { LandingPlace, Line } from "../../run/events.ts"
import { type Run, recalledTasks, type TaskState, tipOf } from "../../run/state.ts"
import { noteLanding } from "../../workspace/dependencies/landing.ts"
import { holds } from "../../workspace/paths.ts"
import { type Actor, abandon, record } from "../live.ts"
import { awaitedAnswer, untilAnswered } from "../speaking.ts"
import { lineWithout, notHandedOver } from "./line.ts"
import { recordMoves } from "./moves.ts"

/**
 * Gives the user all the work on the line, or none. If some cannot arrive, it fails those tasks and gives false. What
 * is left on the line is then a new tree, which has to pass the gate again.
 */
export async function handOver(actor: Actor): Promise<boolean> {
  const { live, stop } = actor
  const { run } = live
  const [store, line, place] = [await live.store(), run.line as Line, run.landing as LandingPlace]
  const destination = destinationOf(place)
  const rules = destination.makesCommits ? await commitRulesOf(place.checkout) : undefined

  async function move(): Promise<HandOver> {
    const planned =
      tipOf(line) === line.base
        ? { move: { edits: [] }, landings: line.merges, elsewhere: [] }
        : await destination.plan(store, line, run.hooks !== false && Boolean(rules?.signs))
    const { move, landings } = planned
    await keepRanges(store, landings)
    if (!renewClaim(run.id)) abandon(live)
    live.takeRequests()
    if (run.cancelled || recalledTasks(run).length > 0 || awaitedAnswer(live)) stop.abort()
    stop.signal.throwIfAborted()
    await makeMove(store, move, [{ type: "handed-over", tip: tipOf(line), landings }])
    return planned
  }

  await untilAnswered(actor)
  let planned: HandOver
  try {
    planned = await withLock(place.checkout, () => retrying(move), stop.signal)
  } catch (error) {
    stop.signal.throwIfAborted()
    await failTasks(actor, error instanceof Error ? error : new Error(messageOf(error)))
    return false
  }
  await recordMoves(store, run, (event) => record(live, event))
  const skipped = rules && run.hooks === false && tipOf(line) !== line.base && skippedNotice(rules)
  const notices = await noticesOf(store, run, line, planned).catch((error) => [
    `What arrived could not be looked at: ${messageOf(error)}`,
  ])
  if (skipped || notices.length > 0) record(live, { type: "advised", notices: notices.concat(skipped || []) })
  return true
}

/** Fails the tasks that change the files which are in the way or, for any other error, all of them. */
async function failTasks({ live, stop }: Actor, error: Error): Promise<void> {
  const { run } = live
  const line = run.line as Line
  const writers = line.merges.flatMap(({ task, from, to }) => (from === to ? [] : (run.tasks.get(task) as TaskState)))
  const { files = [], tasks = [] } = error instanceof InTheWay ? error : {}
  const filesOf = ({ outcome }: TaskState): string[] =>
    files.filter((file) => outcome?.changes?.files.some((path) => holds(file, path) || holds(path, file)))
  const blamed = writers.filter((state) =>
    tasks.length > 0 ? tasks.includes(state.task.id) : filesOf(state).length > 0,
  )
  const failed = blamed.length > 0 ? blamed : writers
  if (failed.length === 0) throw error
  const outcomes = failed.map((state) => {
    const ending = notHandedOver(filesOf(state).length > 0 ? new InTheWay(filesOf(state)) : error)
    return { task: state.task.id, outcome: { ...ending, report: state.report, changes: state.changes } }
  })
  const rest = await lineWithout(await live.store(), run, line, failed)
  stop.signal.throwIfAborted()
  record(live, { type: "line", line: rest })
  for (const outcome of outcomes) record(live, { type: "finished", ...outcome })
}

async function noticesOf(store: Store, run: Run, line: Line, { elsewhere }: HandOver): Promise<string[]> {
  const { makesCommits, touchesCheckout } = destinationOf(run.landing as LandingPlace)
  const inPlace = run.tasks
    .values()
    .flatMap(({ task, changes, written }) => (task.isolate ? [] : [...(changes?.files ?? []), ...(written ?? [])]))
  const others = [...new Set(elsewhere).difference(new Set(inPlace))]
  const where = makesCommits ? "on the branch" : "in the checkout"
  const notices =
    others.length > 0
      ? [`These also changed ${where} during the run, and were no part of the checks: ${listed(others)}.`]
      : []
  if (!touchesCheckout || tipOf(line) === line.base) return notices

  const differences = await store.differences(line.base, tipOf(line))
  const ignored = makesCommits
    ? []
    : await ignoredAmong(store.checkout, pathsOf(differences.filter(({ after }) => after)))
  if (ignored.length > 0) notices.push(`These arrived too, and git ignores them: ${listed(ignored)}.`)
  const movesSubmodule = differences.some(
    ({ before, after }) => before?.mode === SUBMODULE && after?.mode === SUBMODULE,
  )
  const installs = [
    ...(movesSubmodule ? ["git submodule update"] : []),
    ...(await noteLanding(store, line.base, tipOf(line))),
  ]
  if (installs.length > 0) notices.push(`Dependencies changed. In the checkout, run: ${installs.join("; ")}`)
  return notices
}
