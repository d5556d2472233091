import { relative, sep } from "node:path"
import { messageOf } from "../../base/errors.ts"
import { listed } from "../../base/format.ts"
import { awaitJob, withdrawJob } from "../../fleet/dispatch.ts"
import { type Job, type JobResult, PROTOCOL, type Spent } from "../../fleet/protocol.ts"
import { fetchRefs, pushRefs, removeRefs } from "../../fleet/refs.ts"
import { type Fleet, fleetOf } from "../../fleet/settings.ts"
import { commitOf } from "../../git/git.ts"
import { tipAfter } from "../../landing/tips.ts"
import type { LandingPlace, TaskBranch } from "../../run/events.ts"
import { failure, succeeded } from "../../run/task.ts"
import { budgetLeft, budgetSpent, spend } from "../budget.ts"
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
import { candidateOf, changesOn, openBranch, safeName } from "../task-branch.ts"
import { admitWithoutModel } from "./admission.ts"
import { promptWithNeeds, retryMessage } from "./briefs.ts"
import { conflictFinding } from "./checks.ts"
import { protectedIn } from "./protected-files.ts"
import type { Attempts } from "./site.ts"

/** Each attempt is a job on the fleet. A worker runs the ordinary task loop, and its commits come to the task's branch. */
export async function attemptsOnFleet(task: LiveTask): Promise<Attempts> {
  const { live, state } = task
  const fleet = await fleetOf(live.app.config(), (live.run.landing as LandingPlace).checkout)
  if (state.job && state.answerStands) await closeJob(task, fleet, state.job.id)
  if (state.answerStands) await openBranch(task)
  let mendsMerge = false
  return {
    async next() {
      if (!state.answerStands) await runJob(task, fleet, mendsMerge)
      await admitWithoutModel(task)
      await refuseProtectedChanges(task)
      return candidateOf(state.workspace as TaskBranch)
    },
    async sendBack(refusal) {
      mendsMerge = true
      task.seat.release()
      return refusal.result === "rejected" ? refusal.check : conflictFinding(task, refusal.files)
    },
    async [Symbol.asyncDispose]() {},
  }
}

/** A worker of an earlier release knows nothing of `protect`. */
async function refuseProtectedChanges(task: LiveTask): Promise<void> {
  const isProtected = protectedIn(task.live.run, task.state.task)
  const files = isProtected ? (await changesOn(task.state.workspace as TaskBranch)).files.filter(isProtected) : []
  if (files.length > 0)
    endTask(task, failure("fleet", `it changed protected files: ${listed(files)}. Upgrade the worker.`))
}

/** Leaves the job's commits on the task's branch. A job that an earlier process queued is picked up, not repeated. */
async function runJob(task: LiveTask, fleet: Fleet, mendsMerge: boolean): Promise<void> {
  const { live, state } = task
  const { id: taskID } = state.task
  const id = state.job?.id ?? `${live.run.id}-${safeName(taskID)}-${crypto.randomUUID().slice(0, 6)}`
  enterPhase(task, "queued")
  const overBudget = budgetSpent(task)
  if (overBudget && !state.job) endTask(task, failure("budget", overBudget))

  try {
    const job = await prepareJob(task, fleet, id, mendsMerge)
    if (!state.job) recordAhead(task, { type: "job", task: taskID, id })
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

async function prepareJob(task: LiveTask, fleet: Fleet, id: string, mendsMerge: boolean): Promise<Job> {
  const { live, state } = task
  const refs = `refs/ultra/${id}`
  const workspace = await openBranch(task)
  const tip = await commitOf(fleet.checkout, `refs/heads/${workspace.branch}`)
  const work = tip === workspace.base ? undefined : tip
  if (!state.job) {
    const base = await tipAfter(workspace, (await candidateOf(workspace)).base)
    await pushRefs(fleet, { [`${refs}/base`]: base, ...(work && { [`${refs}/work`]: work }) })
  }
  const broke = state.earlier ? state.checks.findLast(({ passed }) => !passed) : undefined
  const prompt = [await promptWithNeeds(task), ...(broke ? [retryMessage(broke)] : [])].join("\n\n")
  return {
    version: PROTOCOL,
    task: { ...state.task, prompt, needs: [], after: [], remote: false, attemptOf: undefined },
    budget: budgetLeft(task),
    folder: relative(fleet.checkout, live.run.directory).replaceAll(sep, "/"),
    refs,
    earlier:
      state.iterations > 0
        ? { report: state.report, stands: mendsMerge && Boolean(work), hasWork: Boolean(work) }
        : undefined,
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
  const workspace = state.workspace as TaskBranch
  if (result.ref) await fetchRefs(fleet, { [`refs/heads/${workspace.branch}`]: result.ref })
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
