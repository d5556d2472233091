import { setTimeout as sleep } from "node:timers/promises"
import { z } from "zod"
import type { App } from "../app.ts"
import { cancel, findRun, isResumable, steer } from "../engine/control.ts"
import { engine } from "../engine/live.ts"
import { reportLater, takeOver } from "../engine/report/background.ts"
import { reportOf } from "../engine/report/report.ts"
import { progressLine, runList, runOutline } from "../engine/report/summary.ts"
import type { ToolCall } from "../host/port.ts"
import { listRuns, type StoredRun } from "../journal/runs.ts"
import { budgetUsd } from "../plans/task-input.ts"
import { defineTool } from "./tool.ts"

export const agentRuns = defineTool({
  name: "agent_runs",
  description:
    "Control this project's runs. steer sends `message` to a running task. resume reruns only what did not succeed.",
  input: z.object({
    action: z.enum(["list", "status", "wait", "steer", "cancel", "resume"]),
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
        const run = findRun(repository, id)
        return run.status === "running" ? runOutline(run) : reportOf(run, app.config())
      }
      case "wait":
        return wait(
          findRun(repository, id, (run) => run.sessionID === call.sessionID),
          call,
          app,
        )
      case "steer":
        if (!message) throw new Error("steer needs a message.")
        return steer(findRun(repository, id, ownRunning), message, task || undefined)
      case "cancel":
        return cancel(
          findRun(repository, id, (run) => ownRunning(run) || run.status === "interrupted"),
          task || undefined,
        )
      case "resume": {
        const run = findRun(repository, id, isResumable)
        if (run.status === "succeeded") return reportOf(run, app.config())
        const [{ resumeRun }, { attend }] = await Promise.all([import("../engine/start.ts"), import("./run-tasks.ts")])
        return attend(await resumeRun(app, run, call, { budgetUsd, check, task }), call)
      }
    }
  },
})

/** Aborting a wait ends the wait, not the run. */
async function wait(waitedFor: StoredRun, call: ToolCall, app: App): Promise<string> {
  const live = engine.runs.get(waitedFor.id)
  const taken = takeOver(waitedFor.id, call.sessionID)
  let run = waitedFor
  try {
    while (run.status === "running") {
      call.progress(progressLine(run))
      await Promise.race([sleep(1000, undefined, { signal: call.signal }), ...(live ? [live.done] : [])])
      run = findRun(app.project.repository, run.id)
    }
  } catch (error) {
    if (taken) reportLater(taken)
    throw error
  }
  return reportOf(run, app.config())
}
