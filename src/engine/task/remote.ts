import { relative, sep } from "node:path"
import { messageOf } from "../../base/errors.ts"
import { awaitJob, withdrawJob } from "../../fleet/dispatch.ts"
import { type Job, type JobResult, PROTOCOL, type Spent } from "../../fleet/protocol.ts"
import { fetchCommits, pushRefs, removeRefs } from "../../fleet/refs.ts"
import { type Fleet, fleetOf } from "../../fleet/settings.ts"
import type { LandingPlace, Line } from "../../run/events.ts"
import { tipOf } from "../../run/state.ts"
import { type Candidate, failure, succeeded } from "../../run/task.ts"
import { writeWork } from "../../workspace/kept.ts"
import { budgetLeft, budgetSpent, spend } from "../budget.ts"
import { safeName, taskFolder } from "../folders.ts"
import {
  endTask,
  enterPhase,
  holdUp,
  isAbandoned,
  type LiveTask,
  notice,
  record,
  recordAhead,
  stopTask,
} from "../live.ts"
import { openWork } from "../task-work.ts"
import { admitWithoutModel } from "./admission.ts"
import { promptWithNeeds, retryMessage } from "./briefs.ts"

/** A job on the fleet: a worker runs the ordinary task loop, and its commits come to the run's store. */
export async function candidateFromFleet(task: LiveTask): Promise<Candidate> {
  const { live, state } = task
  const fleet = await fleetOf(live.app.config(), (live.run.landing as LandingPlace).checkout)
  const work = await openWork(task)
  // An earlier process took the job's result, and got no further.
  const isDone = state.answerStands && !state.candidate
  if (isDone && state.job) await closeJob(task, fleet, state.job.id)
  task.seat.release()
  if (!isDone) await runJob(task, fleet, work)
  await admitWithoutModel(task)
  return openWork(task)
}

/** A job that an earlier process queued is picked up, not repeated. */
async function runJob(task: LiveTask, fleet: Fleet, work: Candidate): Promise<void> {
  const { live, state } = task
  const { id: taskID } = state.task
  const id = state.job?.id ?? `${live.run.id}-${safeName(taskID)}-${crypto.randomUUID().slice(0, 6)}`
  enterPhase(task, "queued")
  const overBudget = budgetSpent(task)
  if (overBudget && !state.job) endTask(task, failure("budget", overBudget))

  try {
    if (!state.job) recordAhead(task, { type: "job", task: taskID, id })
    const job = await prepareJob(task, fleet, id, work)
    const result = await awaitJob(fleet, id, job, {
      signal: task.stop.signal,
      see({ active, finished, spent, trouble }) {
        holdUp(task, trouble)
        if (active || !trouble) enterPhase(task, active ? "working" : "queued")
        if (spent) countSpending(task, spent)
        const reason = !finished && budgetSpent(task)
        if (reason) stopTask(task, failure("budget", reason))
      },
    })
    await takeResult(task, fleet, result)
    if (!succeeded(result.ending)) endTask(task, result.ending)
  } catch (error) {
    endTask(task, failure("fleet", messageOf(error)))
  } finally {
    holdUp(task, undefined)
    if (!isAbandoned(live)) await closeJob(task, fleet, id)
  }
}

async function prepareJob(task: LiveTask, fleet: Fleet, id: string, earlier: Candidate): Promise<Job> {
  const { live, state } = task
  const refs = `refs/ultra/${id}`
  const tip = earlier.commit === earlier.base ? earlier.base : tipOf(live.run.line as Line)
  const work = earlier.commit === earlier.base ? undefined : earlier
  // After a resume the line may have moved, while the job that is queued already needs its own commits.
  const commits = [tip, ...(work ? [work.commit] : [])]
  const { env } = await live.store()
  await pushRefs({ ...fleet, env }, Object.fromEntries(commits.map((commit) => [`${refs}/${commit}`, commit])))
  // What the worker's own checks found, its child has heard.
  const isRefusedHere = !state.answerStands && (state.earlier || state.candidate)
  const broke = isRefusedHere ? state.checks.findLast(({ passed }) => !passed) : undefined
  const prompt = [await promptWithNeeds(task), ...(broke ? [retryMessage(broke)] : [])].join("\n\n")
  return {
    version: PROTOCOL,
    task: { ...state.task, prompt, needs: [], after: [], remote: false, attemptOf: undefined },
    budget: budgetLeft(task),
    folder: relative(fleet.checkout, live.run.directory).replaceAll(sep, "/"),
    refs,
    tip,
    work,
    earlier: state.iterations > 0 ? { report: state.report, stands: Boolean(state.answerStands && work) } : undefined,
  }
}

/** Workers report running totals, so what the journal already has is taken off. */
function countSpending(task: LiveTask, deliveries: Spent[]): void {
  const { usageByModel, job } = task.state
  for (const model of new Set(deliveries.flatMap(Object.keys))) {
    const uncounted = (key: "tokens" | "cost"): number =>
      deliveries.reduce((sum, spent) => sum + (spent[model]?.[key] ?? 0), 0) +
      (job?.usageBefore[model]?.[key] ?? 0) -
      (usageByModel[model]?.[key] ?? 0)
    if (uncounted("tokens") > 0)
      spend(task, model, { tokens: uncounted("tokens"), cost: Math.max(0, uncounted("cost")) })
  }
}

async function takeResult(task: LiveTask, fleet: Fleet, result: JobResult): Promise<void> {
  const { live, state } = task
  const { id } = state.task
  if (result.work) {
    await fetchCommits({ ...fleet, env: (await live.store()).env }, { [result.work.ref]: result.work.commit })
    await writeWork(taskFolder(live.run, id), result.work)
  }
  for (const text of result.notices ?? []) notice(task, `On the worker: ${text}`)
  if (result.model)
    record(live, { type: "routed", task: id, model: { model: result.model }, reasons: ["the worker's choice"] })
  for (const check of result.checks) record(live, { type: "checked", task: id, result: check })
  record(live, { type: "answered", task: id, report: result.report, rejected: !succeeded(result.ending) })
}

async function closeJob({ live, state }: LiveTask, fleet: Fleet, id: string): Promise<void> {
  const steps = await Promise.allSettled([withdrawJob(fleet, id), removeRefs(fleet, `refs/ultra/${id}/*`)])
  for (const step of steps) {
    if (step.status === "rejected") live.app.host.log("warn", `Could not clear job ${id}: ${messageOf(step.reason)}`)
  }
  record(live, { type: "job", task: state.task.id })
}
