import { forgetSession } from "../../base/session-state.ts"
import { usageOf } from "../usage.ts"
import type { Instance } from "./api.ts"
import { onPermissionAsked, onPermissionReplied } from "./asks.ts"
import { onCompacted } from "./compaction.ts"
import { onIdle } from "./idle.ts"
import { toast } from "./posts.ts"
import { toolCalls } from "./progress.ts"
import { memoryOf, rememberInfo, type SessionMemory } from "./sessions.ts"
import { watchers } from "./watchers.ts"

/** The host does not wait for this, so each case updates the session's memory before its first `await`. */
export async function onEvent(instance: Instance, { type, properties: event }: any): Promise<unknown> {
  switch (type) {
    case "message.part.delta":
      return watchers.get(event.sessionID)?.({ kind: "activity" })
    case "message.part.updated":
      return onPart(event.part)
    case "message.updated":
      // A forked session is created with answers in it.
      if (event.info.role === "assistant") memoryOf(event.info.sessionID).started = true
      else memoryOf(event.info.sessionID).sentAt.set(event.info.id, event.info.time.created)
      return
    case "session.created":
      memoryOf(event.info.id).started ??= false
      return rememberInfo(event.info)
    case "session.updated":
      rememberInfo(event.info)
      return event.info.revert && onUndone(instance, event.info.id, event.info.revert.messageID)
    case "session.deleted":
      return forgetSession(event.info.id)
    case "session.error":
      if (event.sessionID) memoryOf(event.sessionID).error = event.error
      return
    case "session.status":
      return onStatus(instance, event.sessionID, event.status.type)
    case "session.compacted":
      return onCompacted(instance, event.sessionID)
    case "permission.asked":
      return onPermissionAsked(instance, event)
    case "permission.replied":
      return onPermissionReplied(instance, event)
  }
}

async function onUndone({ api, offer }: Instance, sessionID: string, messageID: string): Promise<void> {
  const sentAt = async (): Promise<number> =>
    memoryOf(sessionID).sentAt.get(messageID) ??
    (await api("GET", `/session/${sessionID}/message/${messageID}`)).info.time.created
  const moment = await offer.dispatch("undone", { sessionID, messageID, sentAt })
  if (moment.toast) await toast(api, moment.toast, "warning")
}

async function onStatus(instance: Instance, sessionID: string, status: SessionMemory["status"]): Promise<unknown> {
  const memory = memoryOf(sessionID)
  const before = memory.status
  memory.status = status
  // The host goes on after some errors, such as a full context.
  if (status === "busy") memory.error = undefined
  if (status !== "idle" || before === "idle") return

  memory.working.abort()
  memory.working = new AbortController()
  if (memory.turn) memory.turn.refusal = undefined
  // An abort during the wait for a retry raises no error.
  const isAborted = memory.error ? memory.error.name === "MessageAbortedError" : before === "retry"
  if (isAborted && !memory.asked?.aborted) return instance.offer.dispatch("aborted", { sessionID })
  if (!isAborted && !memory.error) return onIdle(instance, sessionID)
}

function onPart(part: any): void {
  const watch = watchers.get(part.sessionID)
  if (part.type === "tool") onToolPart(part)
  else if (part.type !== "step-finish") watch?.({ kind: "activity" })
  else {
    const usage = usageOf(part)
    const isRecovery = part.reason === "unknown" && usage.tokens === 0
    if (!isRecovery) watch?.({ kind: "step", model: memoryOf(part.sessionID).latestStep?.model.model ?? "", usage })
  }
}

function onToolPart(part: any): void {
  const { sessionID, callID, tool, state } = part
  const watch = watchers.get(sessionID)
  const { running, awaited } = toolCalls(sessionID)
  if (state.status === "pending") return void watch?.({ kind: "activity" })
  if (state.status === "running") {
    if (!running.has(callID)) watch?.({ kind: "tool-started", callID, tool, input: state.input })
    running.set(callID, part)
  } else if (running.delete(callID)) watch?.({ kind: "tool-ended", callID })
  awaited.get(callID)?.()
  awaited.delete(callID)
}
