import { formatDuration, plural } from "../../base/format.ts"
import type { CheckResult } from "../../run/events.ts"
import type { TaskState } from "../../run/fold.ts"
import { commandsOf, type Ending } from "../../run/task.ts"
import { jsonOf } from "../../verify/answers.ts"
import { leaseHolding } from "../../workspace/leases.ts"
import { endTask, failure, type LiveTask, record, routeRequest } from "../live.ts"
import { nextMessage } from "./briefs.ts"
import { firstFailure } from "./checks.ts"
import { askChild, type Child, mayContinue } from "./child.ts"
import type { Site } from "./site.ts"
import { mayEscalate } from "./task-route.ts"

/** This many iterations running that leave the files and the failure as they were end the task. */
const STALLED_AFTER = 3

/** A merge can go wrong through no fault of the child's, so that does not use up its iterations. */
export const MAX_MERGE_RETRIES = 2

/** The task loop: ask the child, check its work, deliver it, and hand back whatever failed. */
export async function attempt(task: LiveTask, worker: Child, site: Site): Promise<Ending> {
  const { state } = task
  task.site = site
  worker.directory = site.directory
  let knowsTask = await continueSession(task, worker)
  let failed: CheckResult | undefined = state.answerStands ? undefined : state.checks.findLast((check) => !check.passed)
  let tries = { iterations: 0, merges: 0, unchanged: 0, last: "" }

  for (;;) {
    if (!state.answerStands || task.steering.length > 0) {
      if (state.task.fresh && failed) [worker.sessionID, knowsTask] = [undefined, false]
      const movedFrom = await followSite(task, worker)
      await site.beforeTurn?.()
      await askWorker(
        task,
        worker,
        await nextMessage(task, { directory: site.directory, movedFrom, knowsTask, failed }),
      )
      knowsTask = true
    }

    failed = await checkWork(task, site)
    if (!failed && task.steering.length > 0) continue
    if (!failed) {
      failed = await site.deliver()
      if (!failed) return success(state)
      if (++tries.merges > MAX_MERGE_RETRIES) return mergeFailure(failed)
      continue
    }

    const now = `${await site.fingerprint()} ${failed.name} ${failed.output.replace(/[\d.]+ ?m?s\b|duration.*/g, "")}`
    tries = {
      ...tries,
      iterations: tries.iterations + 1,
      unchanged: now === tries.last ? tries.unchanged + 1 : 0,
      last: now,
    }
    const exhausted = tries.iterations >= state.task.maxIterations
    if (!exhausted && tries.unchanged < STALLED_AFTER) continue
    if (!escalate(task, worker)) {
      if (!exhausted)
        return failure("stalled", `${STALLED_AFTER} iterations running changed nothing. ${describe(failed)}`)
      const cause = failed.name === "merge" ? "landing" : "check"
      return failure(cause, `gave up after ${plural(tries.iterations, "iteration")}. ${describe(failed)}`)
    }
    tries = { ...tries, iterations: 0, unchanged: 0 }
  }
}

export function mergeFailure(failed: CheckResult): Ending {
  return failure("landing", describe(failed))
}

export function success(state: TaskState): Ending {
  const result = state.task.checks.some((check) => check.kind === "schema") ? jsonOf(state.report) : undefined
  return { status: commandsOf(state.task).length > 0 ? "verified" : "done", result }
}

/** Puts the worker in the session it should continue. Gives true when that session was already told this task. */
async function continueSession(task: LiveTask, worker: Child): Promise<boolean> {
  const { sessionID, task: spec, briefed } = task.state
  const wanted = sessionID ?? spec.session
  if (!wanted) return false
  if (await mayContinue(task, worker.agent, wanted).catch(() => false)) {
    worker.sessionID = wanted
    if (!sessionID) record(task.live, { type: "session", task: spec.id, sessionID: wanted })
    return briefed === wanted
  }
  if (!sessionID)
    endTask(task, failure("permission", `session ${wanted} may do more than you may now. Start a new child.`))
  return false
}

/** A continued child's old workspace may be another task's by now. Gives that folder, if its session had to leave it. */
async function followSite({ live }: LiveTask, { sessionID, directory }: Child): Promise<string | undefined> {
  if (!sessionID || !leaseHolding(directory)) return undefined
  const { host } = live.app
  const before = (await host.session(sessionID)).directory
  await host.move(sessionID, directory)
  return before === directory ? undefined : before
}

async function askWorker(task: LiveTask, worker: Child, message: string): Promise<void> {
  const { id, iterationTimeoutMs } = task.state.task
  const report = await askChild(task, worker, message, iterationTimeoutMs)
  record(task.live, { type: "answered", task: id, report: report ?? task.partial ?? "" })
  if (report !== undefined) return
  const output = `The turn was stopped after ${formatDuration(iterationTimeoutMs ?? 0)}.`
  record(task.live, { type: "checked", task: id, result: { name: "time limit", passed: false, output } })
}

async function checkWork(task: LiveTask, site: Site): Promise<CheckResult | undefined> {
  const uncollected = await site.collect()
  if (uncollected || !task.state.answerStands) return task.state.checks.at(-1)
  try {
    return (await site.beforeChecks?.()) ?? (await firstFailure(task, site))
  } finally {
    await site.tidy()
  }
}

function escalate(task: LiveTask, worker: Child): boolean {
  if (worker.request.escalated || !worker.sessionID) return false
  if (!mayEscalate(task.live.app, worker.sessionID, worker.request)) return false
  worker.request = { ...routeRequest(task), escalated: true }
  worker.route = undefined
  return true
}

function describe({ name, output }: CheckResult): string {
  return `Failed: ${name}\n${output}`
}
