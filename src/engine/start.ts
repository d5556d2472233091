import { realpathSync } from "node:fs"
import type { App } from "../app.ts"
import { messageOf } from "../base/errors.ts"
import { formatCost } from "../base/format.ts"
import type { ToolCall } from "../host/port.ts"
import { claimRun } from "../journal/ownership.ts"
import { appendEvent, createRun, readRun } from "../journal/runs.ts"
import type { LandingPlace, RunEvent, RunPlan } from "../run/events.ts"
import { applyEvent, type Run } from "../run/fold.ts"
import { succeeded } from "../run/task.ts"
import { identifyCaller } from "./access/caller.ts"
import { obtainConsent } from "./access/consent.ts"
import { continuing, refuseBusySessions } from "./continuing.ts"
import { type Caller, engine, type LiveRun, taskOfSession } from "./live.ts"
import { deliverLater } from "./report/background.ts"
import { execute } from "./scheduler.ts"
import { validateTasks } from "./validate.ts"

export type RunRequest = Pick<RunPlan, "kind" | "title" | "tasks"> & {
  budgetUsd?: number
  /** On a fleet worker: the private ref to land on, and what happened to the task before it came here. */
  relayed?: { directory: string; landing: LandingPlace; budgetTokens: number; history: RunEvent[] }
}

/** Validates the tasks, gets the shell permission for their commands, journals the run and starts it. */
export async function startRun(app: App, request: RunRequest, call: ToolCall): Promise<LiveRun> {
  const { safety, worktree } = app.config()
  const { relayed } = request
  const [caller, valid] = await Promise.all([
    identifyCaller(app, call.sessionID, call.agent),
    validateTasks(app, request.tasks, call.sessionID).catch((error) => {
      throw new Error(`Nothing was started. ${messageOf(error)}`)
    }),
  ])
  const continued = valid.map((task) => continuing(app.project.repository, task))
  const tasks = continued.map(({ task }) => task)
  const reopened = continued.flatMap(({ task, workspace }): RunEvent[] =>
    workspace ? [{ type: "workspace", task: task.id, workspace }] : [],
  )
  const directory = relayed?.directory ?? realpathSync(call.directory)
  const isolation = tasks.some((task) => task.isolate) && {
    landing: relayed?.landing ?? (await (await import("./task-branch.ts")).landingPlace(directory)),
    setup: worktree.setup,
  }
  const parent = taskOfSession(call.sessionID)
  const plan: RunPlan = {
    kind: request.kind,
    title: request.title,
    sessionID: call.sessionID,
    directory,
    parent: parent && { run: parent.live.run.id, task: parent.state.task.id },
    depth: caller.depth + 1,
    tasks,
    budget: { usd: request.budgetUsd ?? safety.budgetUsd, tokens: relayed?.budgetTokens ?? safety.budgetTokens },
    ...isolation,
  }
  await obtainConsent(app, call, { ...plan, landsEarlierWork: reopened.length > 0 })

  const run = createRun(app.project.repository, plan)
  for (const event of [...reopened, ...(relayed?.history ?? [])]) {
    appendEvent(run.id, event)
    applyEvent(run, { ...event, at: Date.now() })
  }
  return execute(app, run, { ...caller, permit: call.permit })
}

/** Runs again what did not succeed. `budgetUsd` is the new total, counting what was spent before. */
export async function resumeRun(app: App, run: Run, call: ToolCall, budgetUsd?: number): Promise<LiveRun> {
  const parent = run.parent && readRun(run.parent.run)?.tasks.get(run.parent.task)
  if (parent?.workspace && realpathSync(call.directory) !== run.directory) {
    throw new Error(`${run.id} worked in the workspace of a task of ${run.parent?.run}. Resume that run instead.`)
  }
  const usd = budgetUsd ?? run.budget.usd
  if (run.spent.cost >= usd) {
    throw new Error(
      `${run.id} has spent ${formatCost(run.spent.cost)}. If the user agrees, resume with a budgetUsd above that.`,
    )
  }
  const tokensLeft = run.spent.unpricedTokens < run.budget.tokens
  const tokens = tokensLeft ? run.budget.tokens : run.spent.unpricedTokens + app.config().safety.budgetTokens
  const caller = await identifyCaller(app, call.sessionID, call.agent)
  const left = [...run.tasks.values()].filter((state) => !succeeded(state.outcome))
  const landsEarlierWork = left.some((state) => state.workspace)
  const setup = app.config().worktree.setup ?? ""
  await obtainConsent(app, call, { ...run, setup, tasks: left.map((state) => state.task), landsEarlierWork })
  if (!engine.runs.has(run.id)) refuseBusySessions(left.map((state) => state.sessionID))
  return takeUp(app, run.id, { ...caller, permit: call.permit }, { budget: { usd, tokens }, setup })
}

/** Continues a run whose tasks were parked. Its commands were permitted when it started. */
export async function wakeRun(app: App, runID: string): Promise<void> {
  const run = readRun(runID)
  if (!run?.tasks.values().some((state) => state.outcome?.status === "parked")) return
  deliverLater(takeUp(app, runID, await identifyCaller(app, run.sessionID), { budget: run.budget, parkedOnly: true }))
}

type Terms = Omit<Extract<RunEvent, { type: "resumed" }>, "type" | "sessionID">

function takeUp(app: App, id: string, caller: Caller, terms: Terms): LiveRun {
  if (!claimRun(id)) throw new Error(`${id} is running already, in this or another OpenCode process.`)
  appendEvent(id, { type: "resumed", sessionID: caller.sessionID, ...terms })
  // Read after the claim: another process may have finished tasks up to that moment.
  return execute(app, readRun(id) as Run, caller)
}
