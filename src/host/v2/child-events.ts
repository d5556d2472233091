import type { Question } from "../port.ts"
import { usageOf } from "../usage.ts"
import { portName } from "./names.ts"

export const CHILD_EVENTS = [
  "session.step.started",
  "session.text.delta",
  "session.reasoning.delta",
  "session.compaction.delta",
  "session.tool.input.started",
  "session.tool.input.delta",
  "session.tool.called",
  "session.tool.success",
  "session.tool.failed",
  "permission.asked",
  "permission.replied",
]

export type ChildWatcher = {
  /** As it was when the question began. Its parent, folder and rules stay so. */
  session: any
  hear(type: string, data: any): void
  /** Reports what the session has used since the last call. Events lag behind the next request; its totals do not. */
  reportUsage(session: any, model?: string): void
  /** Resolves when the event that closes the turn has come, and so every one before it. */
  drained: Promise<void>
  /** The permission whose refusal ended the turn. */
  refused?: string
  /** The HTTP status behind a `failure` hook's decision to stop. */
  stoppedOn?: number
}

/** Turns the host's events into the port's, for the length of one question to `session`. */
export function watchChild(session: any, { watch, model: asked }: Question, stopOnRefusal?: () => void): ChildWatcher {
  const toolNames = new Map<string, string>()
  const requests = new Map<string, string>()
  const closing = Promise.withResolvers<void>()
  let reported = usageOf(session)

  function reportUsage(now: any, model = asked.model): void {
    const total = usageOf(now)
    const usage = { tokens: total.tokens - reported.tokens, cost: total.cost - reported.cost }
    reported = total
    if (usage.tokens > 0 || usage.cost > 0) watch({ kind: "step", model, usage })
  }

  function hear(type: string, data: any): void {
    if (type.startsWith("session.execution.")) closing.resolve()
    else if (type === "session.tool.called") {
      watch({ kind: "tool-started", callID: data.id, tool: toolNames.get(data.id) ?? "", input: data.input })
    } else if (type === "session.tool.success" || type === "session.tool.failed") {
      watch({ kind: "tool-ended", callID: data.id })
    } else if (type === "permission.asked") {
      const what = `${portName(data.action)} ${data.resources.join(", ")}`
      requests.set(data.id, what)
      watch({ kind: "asking", requestID: data.id, what })
    } else if (type === "permission.replied") {
      watch({ kind: "answered", requestID: data.requestID })
      if (data.reply !== "reject") return
      watcher.refused ??= requests.get(data.requestID)
      stopOnRefusal?.()
    } else {
      if (type === "session.tool.input.started") toolNames.set(data.id, portName(data.name))
      // A user who refuses with a comment lets the child go on.
      if (type === "session.step.started" && !stopOnRefusal) watcher.refused = undefined
      watch({ kind: "activity" })
    }
  }

  const watcher: ChildWatcher = { session, hear, reportUsage, drained: closing.promise }
  return watcher
}
