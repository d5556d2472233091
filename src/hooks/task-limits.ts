import noPushText from "../../rules/tasks/no-push.md" with { type: "text" }
import { messageOf } from "../base/errors.ts"
import { pushes } from "../base/shell-syntax.ts"
import { renewAllowance } from "../engine/access/allowance.ts"
import { ancestorsOf, depthRefusal } from "../engine/access/caller.ts"
import { type LiveTask, lineage, taskOfSession, turnOf } from "../engine/live.ts"
import { admitStep } from "../engine/task/admission.ts"
import { beginWrite, endWrites, noteRead, noteWritten } from "../engine/task/file-versions.ts"
import { protectionRefusal } from "../engine/task/protected-files.ts"
import { noteHeard, tellChild } from "../engine/task/steering.ts"
import { type Estimate, noteAccepted, spendUnreported } from "../engine/task/unreported.ts"
import { tapResponse } from "../trace/tap.ts"
import type { Hook } from "./hook.ts"

/** Any other tool, such as an MCP server's, may write files without naming them. */
export const READING_TOOLS = ["read", "batch_read", "glob", "grep", "list", "todowrite", "webfetch", "websearch"]

/** Holds children to their budget, their slots, their depth and their own files, and keeps them from pushing. */
export const taskLimits: Hook = {
  name: "task-limits",
  essential: true,

  message({ sessionID, isRoot, fromUser }) {
    if (isRoot && fromUser) renewAllowance(sessionID)
    return undefined
  },

  async request({ sessionID, model }) {
    endWrites(sessionID)
    const task = taskOfSession(sessionID)
    const site = task && turnOf(task)?.site
    site?.beforeStep?.()
    if (task) await Promise.all([spendUnreported(task), site?.afterChange?.()])
    return (
      task &&
      admitStep(task, model.model).then(
        () => void noteHeard(task),
        (error) => ({ refusal: error instanceof Error ? error.message : "This task was stopped." }),
      )
    )
  },

  exchange({ sessionID, model, purpose, request, response: original }, { host }) {
    const task = taskOfSession(sessionID)
    if (!task || purpose !== "agent" || !original.ok) return undefined
    const { response, capture } = tapResponse(original)
    const estimate = async (): Promise<Estimate | undefined> => {
      const { estimateUsage } = await import("../trace/estimate.ts")
      const prices = (await host.models()).find(({ id }) => id === model)?.cost
      return estimateUsage(request.url, await request.body(), Buffer.concat(capture.chunks).toString(), prices)
    }
    const warn = (error: unknown): undefined => void host.log("warn", `A step was not counted: ${messageOf(error)}`)
    noteAccepted(task, { model, estimate: () => estimate().catch(warn) }, capture.ended)
    return { response }
  },

  async beforeTool({ sessionID, tool, input, reads, writes }, app) {
    if (tool === "task") {
      const refusal = depthRefusal(app, (await ancestorsOf(app.host, sessionID)).length)
      return refusal ? { refusal } : undefined
    }
    const task = taskOfSession(sessionID)
    if (!task) return undefined
    await tellChild(task, sessionID)
    const command = tool === "bash" ? String(input.command) : undefined
    if (command && pushes(command)) return { refusal: noPushText.trim() }
    // What a child's own children change is that child's work too.
    for (const owner of lineage(task)) {
      const site = turnOf(owner)?.site
      const { task: spec } = owner.state
      const refusal = site && spec.protect && protectionRefusal(owner.live.run, spec, site.directory, writes)
      if (refusal) return { refusal }
      if (command !== undefined || writes.length > 0) await site?.beforeChange(writes, command)
      else if (!READING_TOOLS.includes(tool)) await site?.beforeChange([], "")
      else await site?.beforeRead?.(reads)
    }
    const refusal = staleWriteRefusal(task, sessionID, writes)
    return refusal ? { refusal } : undefined
  },

  async afterTool({ sessionID, reads, writes }) {
    const task = taskOfSession(sessionID)
    if (!task) return undefined
    await tellChild(task, sessionID)
    noteWritten(sessionID, writes)
    noteRead(sessionID, reads)
    for (const owner of writes.length > 0 ? lineage(task) : []) await turnOf(owner)?.site.afterChange?.(writes)
    return undefined
  },
}

function staleWriteRefusal(task: LiveTask, sessionID: string, paths: string[]): string | undefined {
  const stale = task.state.workspace ? [] : beginWrite(sessionID, paths, task.state)
  if (stale.length === 0) return undefined
  return `${stale.join(", ")} may have changed since you read it. Read it now, then make your change on top of what is there.`
}
