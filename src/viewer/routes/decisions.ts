import { z } from "zod"
import { messageOf } from "../../base/errors.ts"
import { type Action, hasWorkFor, type Intent, intend } from "../../engine/actions/actions.ts"
import { cancel, steer } from "../../engine/control.ts"
import { intendForAll, runsToMove } from "../../engine/job/actions.ts"
import { isWaitingForDisk, journal } from "../../journal/database.ts"
import type { StoredRun } from "../../journal/runs.ts"
import { JOB_ACTIONS, jobAround, viewJob } from "../job-view.ts"
import { Refusal } from "../refusal.ts"
import { type ResumeOffer, resume, resumeOffer } from "../resume.ts"
import { currentRun } from "../run-index.ts"
import { readWork, taskDiff } from "../task-diff.ts"
import { type Call, type Routes, refusing } from "./call.ts"
import { runOf, taskOf } from "./runs.ts"

const ACTIONS: Action[] = ["apply", "undo", "discard"]
const MAX_MESSAGE = 20_000

export type Choices = { actions: Action[]; resume?: ResumeOffer }

/** `done` is there once it has been carried out. */
export type Handled = { says: string; paths: string[]; done?: string }

const actionBody = z.strictObject({ confirm: z.string().optional() })
const messageBody = z.strictObject({
  message: z
    .string()
    .trim()
    .min(1, "The message is empty.")
    .max(MAX_MESSAGE, `A message has at most ${MAX_MESSAGE} characters.`),
})
const resumeBody = z.strictObject({ budgetUsd: z.number().positive("The budget must be above 0.").optional() })

export const decisionRoutes: Routes = {
  ...routesOf("/api/runs/:run", () => undefined),
  ...routesOf("/api/runs/:run/tasks/:task", (call) => taskOf(call, currentRun).task.id),
  "GET /api/runs/:run/job": (call) => viewJob(jobAround(runOf(call))),
  ...Object.fromEntries(
    JOB_ACTIONS.map((action) => [
      `POST /api/runs/:run/job/${action}`,
      (call: Call) => handle(call, (run) => intendForAll(action, runsToMove(action, jobAround(run), true))),
    ]),
  ),
  "GET /api/runs/:run/tasks/:task/diff": (call) => taskDiff(runOf(call), taskOf(call)),
  "POST /api/runs/:run/tasks/:task/message": async (call) => {
    const { message } = await bodyOf(call, messageBody)
    const [run, { task }] = [runOf(call), taskOf(call)]
    const done = await orConflict(() => steer(run, message, task.id))
    if (isWaitingForDisk()) throw new Error(`The message cannot reach the run yet. ${journal().problem}`)
    return { done }
  },
  "POST /api/runs/:run/resume": async (call) => {
    const { budgetUsd } = await bodyOf(call, resumeBody)
    return resume(runOf(call), budgetUsd)
  },
  "POST /api/runs/:run/give-up": async (call) => {
    const run = runOf(call)
    if (run.status !== "interrupted") throw new Refusal(409, "This run is not interrupted.")
    return { done: await cancel(run) }
  },
}

/** What a run and a task have alike. */
function routesOf(path: string, taskIn: (call: Call) => string | undefined): Routes {
  return {
    [`GET ${path}/work`]: (call) => readWork(runOf(call), taskIn(call)),
    [`GET ${path}/choices`]: (call): Choices => {
      const [run, task] = [runOf(call, currentRun), taskIn(call)]
      const actions = ACTIONS.filter((action) => hasWorkFor(action, run, task))
      return { actions, resume: task ? undefined : resumeOffer(run) }
    },
    ...Object.fromEntries(
      ACTIONS.map((action) => [
        `POST ${path}/${action}`,
        (call: Call) => {
          const task = taskIn(call)
          return handle(call, (run) => intend(action, run, task))
        },
      ]),
    ),
  }
}

/** Changes nothing unless the caller repeats what it says, so nothing is done that was not shown first. */
async function handle(call: Call, intentFor: (run: StoredRun) => Promise<Intent>): Promise<Handled> {
  const { confirm } = await bodyOf(call, actionBody)
  const run = runOf(call)
  const { says, paths, carryOut } = await orConflict(() => intentFor(run))
  if (confirm === undefined) return { says, paths }
  if (confirm !== says)
    throw new Refusal(409, "Nothing was changed: it would no longer do what you were shown. Ask again.")
  return { says, paths, done: await orConflict(carryOut) }
}

function bodyOf<T>({ request }: Call, schema: z.ZodType<T>): Promise<T> {
  return refusing(async () => schema.parse(JSON.parse((await request.text()) || "{}")))
}

function orConflict<T>(work: () => T | Promise<T>): Promise<T> {
  return Promise.try(work).catch((error) => {
    throw new Refusal(409, messageOf(error))
  })
}
