import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { z } from "zod"
import type { App } from "../app.ts"
import { boundText } from "../base/overflow.ts"
import type { Action } from "../engine/actions/actions.ts"
import { cancel, findRun, hasTask, isResumable, steer } from "../engine/control.ts"
import { takeNewsOfMoves } from "../engine/job/news.ts"
import { engine, taskOfSession } from "../engine/live.ts"
import { reportLater, takeOver } from "../engine/report/background.ts"
import { reportOf } from "../engine/report/report.ts"
import { progressLine, runList, runOutline } from "../engine/report/summary.ts"
import { noteWanted, unlessUserWrites } from "../engine/speaking.ts"
import type { ToolCall } from "../host/port.ts"
import { followRun } from "../journal/follow.ts"
import { listRuns, type StoredRun } from "../journal/runs.ts"
import { budgetUsd } from "../plans/task-input.ts"
import { fenceOutput } from "../prompt/sanitizer.ts"
import { defineTool } from "./tool.ts"

export const agentRuns = defineTool({
  name: "agent_runs",
  description:
    "Control this project's runs. steer sends `message` to a running task. resume reruns only what did not succeed. diff, apply, undo and discard act on the work of a run or a task.",
  input: z.object({
    action: z.enum(["list", "status", "wait", "steer", "cancel", "resume", "diff", "apply", "undo", "discard"]),
    run: z.string().optional().describe("Default: the latest that fits"),
    task: z.string().optional(),
    message: z.string().optional(),
    check: z.string().optional().describe("Corrected command, for resume"),
    budgetUsd: budgetUsd.optional().describe("New total, for resume"),
  }),
  async run({ action, run: id, task, message, check, budgetUsd }, call, app) {
    const { repository } = app.project
    const ownRunning = (run: StoredRun): boolean => run.status === "running" && run.sessionID === call.sessionID
    switch (action) {
      case "list":
        return runList(listRuns(repository))
      case "status": {
        const run = findRun(app.project, id, ({ kind }) => kind !== "turn")
        return run.status === "running" ? runOutline(run) : reportOf(run, app.config())
      }
      case "wait":
        return wait(
          findRun(app.project, id, (run) => run.sessionID === call.sessionID && run.kind !== "turn"),
          call,
          app,
        )
      case "steer":
        if (!message) throw new Error("steer needs a message.")
        return steer(findRun(app.project, id, ownRunning), message, task || undefined)
      case "cancel":
        return cancel(
          findRun(app.project, id, (run) => ownRunning(run) || run.status === "interrupted"),
          task || undefined,
        )
      case "diff": {
        const { diffOf } = await import("../engine/actions/diff.ts")
        const diff = await diffOf(findRun(app.project, id, hasTask(task)), task || undefined)
        return fenceOutput(await boundText(diff, app.config().token_truncation.maxChars))
      }
      case "apply":
      case "undo":
      case "discard":
        return handle(action, id, task || undefined, call, app)
      case "resume": {
        const run = findRun(app.project, id, isResumable)
        if (run.status === "succeeded") return reportOf(run, app.config())
        const [{ resumeRun }, { attend }] = await Promise.all([import("../engine/start.ts"), import("./run-tasks.ts")])
        return attend(await resumeRun(app, run, call, { budgetUsd, check, task }), call)
      }
    }
  },
})

/** The engine makes these changes, so the caller must be allowed to make them itself. */
async function handle(
  action: Action,
  id: string | undefined,
  task: string | undefined,
  call: ToolCall,
  app: App,
): Promise<string> {
  const { canBeHandled, confirmByRepeating, intend } = await import("../engine/actions/actions.ts")
  const run = findRun(
    app.project,
    id,
    (stored) => stored.sessionID === call.sessionID && canBeHandled(action, stored, task),
  )
  if (taskOfSession(call.sessionID) && run.sessionID !== call.sessionID)
    throw new Error(`A child may only ${action} runs of its own.`)
  const intent = await intend(action, run, task)
  const { says, paths, movesBranch, carryOut } = intent
  confirmByRepeating(call.sessionID, intent)
  await call.permit({ permission: "edit", patterns: paths.length > 0 ? paths : [join(run.directory, "*")] })
  if (movesBranch) await call.permit({ permission: "bash", patterns: ["git update-ref"], metadata: { command: says } })
  const said = await carryOut()
  takeNewsOfMoves(call.sessionID)
  return `${says}\n${said}`
}

/** An abort, or a message of the user's, ends the wait and not the run. */
async function wait(waitedFor: StoredRun, call: ToolCall, app: App): Promise<string> {
  const live = engine.runs.get(waitedFor.id)
  const taken = takeOver(waitedFor.id, call.sessionID)
  const latest = followRun(waitedFor.id)
  try {
    for (let run = latest(); run?.status === "running"; run = latest()) {
      call.progress(progressLine(run))
      if (live?.run.sessionID === call.sessionID) noteWanted(live)
      const pause = Promise.race([sleep(1000, undefined, { signal: call.signal }), ...(live ? [live.done] : [])])
      if (await unlessUserWrites(call.sessionID, pause)) continue
      if (taken) reportLater(taken)
      return `The user has written, so the wait is over. Act on that first.\n${runOutline(run)}`
    }
  } catch (error) {
    if (taken) reportLater(taken)
    throw error
  }
  return reportOf(findRun(app.project, waitedFor.id), app.config())
}
