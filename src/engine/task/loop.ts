import { headOf } from "../../base/clip.ts"
import { formatDuration, oneLine, plural } from "../../base/format.ts"
import type { CheckResult } from "../../run/events.ts"
import type { TaskState } from "../../run/state.ts"
import { failure } from "../../run/task.ts"
import { blockedReason } from "../../verify/answers.ts"
import { endTask, enterPhase, type LiveTask, record } from "../live.ts"
import { admitWithoutModel } from "./admission.ts"
import { nextMessage } from "./briefs.ts"
import { describeFailure, finding, firstFailure } from "./checks.ts"
import { askChild, type Child, makeReady, routeRequest } from "./child.ts"
import { continueSession, followSite } from "./sessions.ts"
import type { Site } from "./site.ts"
import { mayEscalate } from "./task-route.ts"

/** This many iterations running that leave the files and the failure as they were end the task. */
const STALLED_AFTER = 3
const MAX_REASON = 600

/** Waits for the task's turn. That comes before its site, so that a long queue does not mean as many workspaces. */
export async function admitWorker(task: LiveTask): Promise<Child> {
  const { id, agent, description } = task.state.task
  const worker = { agent, title: `${description ?? id} (@${agent})`, request: routeRequest(task) }
  await (task.state.answerStands ? admitWithoutModel(task) : makeReady(task, worker))
  if (task.state.answerStands) enterPhase(task, "checking")
  return worker
}

/** The task loop: asks the child, checks its work, and hands back whatever failed. Resolves when the checks pass. */
export async function workUntilPassed(task: LiveTask, site: Site, worker: Child): Promise<void> {
  const { state } = task
  let tries = { iterations: 0, unchanged: 0, last: "" }

  async function countFailure(failed: CheckResult): Promise<void> {
    const now = `${await site.fingerprint()} ${failed.name} ${failed.output.replace(/[\d.]+ ?m?s\b|duration.*/g, "")}`
    tries = { iterations: tries.iterations + 1, unchanged: now === tries.last ? tries.unchanged + 1 : 0, last: now }
    const exhausted = tries.iterations >= state.task.maxIterations
    if (!exhausted && tries.unchanged < STALLED_AFTER) return
    if (escalate(task, worker)) {
      tries = { ...tries, iterations: 0, unchanged: 0 }
      return
    }
    const why = describeFailure(failed)
    if (!exhausted) endTask(task, failure("stalled", `${STALLED_AFTER} iterations running changed nothing. ${why}`))
    const cause = failed.name === "merge" ? "landing" : "check"
    endTask(task, failure(cause, `gave up after ${plural(tries.iterations, "iteration")}. ${why}`))
  }

  worker.sessionID ??= await continueSession(task, worker.agent)
  do {
    if (needsChild(state)) await askWorker(task, site, worker)
    const failed = await checkWork(task, site)
    if (failed) await countFailure(failed)
  } while (needsChild(state))
}

export function needsChild({ answerStands, steering }: TaskState): boolean {
  return !answerStands || steering.some(({ heard }) => !heard)
}

async function askWorker(task: LiveTask, site: Site, worker: Child): Promise<void> {
  const { live, state } = task
  const { id, fresh, iterationTimeoutMs } = state.task
  const failed = state.answerStands ? undefined : state.checks.findLast((check) => !check.passed)
  if (fresh && failed) worker.sessionID = undefined
  // A reply to a message says only what is new. An answer of a set form is checked, and so comes again whole.
  const isFreeText = state.task.checks.every(({ kind }) => kind === "command" || kind === "review")
  const earlier = state.answerStands && isFreeText ? state.report : ""
  const knowsTask = worker.sessionID !== undefined && state.briefed === worker.sessionID
  const movedFrom = await followSite(task, worker.sessionID, site.directory)
  const maybeBegun = !knowsTask && (await mayHoldWork(task, site))
  await site.beforeTurn?.()
  const turn = { directory: site.directory, subjects: site.subjects, movedFrom, knowsTask, maybeBegun, failed }
  const message = (): Promise<string> => nextMessage(task, turn)
  const report = await askChild(task, site, worker, message, iterationTimeoutMs)
  const blocked = blockedReason(report ?? "")
  record(live, {
    type: "answered",
    task: id,
    report: [earlier, report ?? state.partial].filter(Boolean).join("\n\n"),
    rejected: blocked ? true : undefined,
  })
  if (blocked) endTask(task, failure("blocked", headOf(oneLine(blocked), MAX_REASON)))
  if (report === undefined)
    finding(task, "time limit", `The turn was stopped after ${formatDuration(iterationTimeoutMs ?? 0)}.`)
}

async function checkWork(task: LiveTask, site: Site): Promise<CheckResult | undefined> {
  const uncollected = await site.collect?.()
  if (uncollected || !task.state.answerStands) return task.state.checks.at(-1)
  try {
    return (await site.beforeChecks?.()) ?? (await firstFailure(task, site))
  } finally {
    await site.tidy?.()
  }
}

/** The journal lacks a try that was made while the disk was full. Saved work shows it, and the shared checkout cannot. */
async function mayHoldWork({ live, state }: LiveTask, site: Site): Promise<boolean> {
  if (!live.run.wasResumed) return false
  return !state.task.isolate || (await site.changes()).files.length > 0
}

function escalate(task: LiveTask, worker: Child): boolean {
  const { live, state } = task
  if (!worker.sessionID || !mayEscalate(live.app, worker.sessionID, worker.request)) return false
  record(live, { type: "escalated", task: state.task.id })
  Object.assign(worker, { request: routeRequest(task), route: undefined })
  return true
}
