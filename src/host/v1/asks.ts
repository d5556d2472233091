import { sessionState } from "../../base/session-state.ts"
import type { Instance } from "./api.ts"
import { memoryOf } from "./sessions.ts"
import { watchers } from "./watchers.ts"

const AUTO_APPROVE_FLAGS = ["--auto", "--yolo", "--dangerously-skip-permissions"]

/** The permissions that a child is waiting for, by request id. */
const pending = sessionState(() => new Map<string, string>())

export async function onPermissionAsked({ api, host }: Instance, ask: any): Promise<void> {
  const { id, sessionID, permission, patterns } = ask
  const watch = watchers.get(sessionID)
  if (!watch) return
  const what = `${permission} (${patterns.join(", ")})`
  pending(sessionID).set(id, what)
  if (!host.headless) return watch({ kind: "asking", requestID: id, what })

  // `opencode run` answers as its flags say, but only for children that it saw created in its own directory.
  // Settled, because it may have answered first.
  const reply = AUTO_APPROVE_FLAGS.some((flag) => process.argv.includes(flag)) ? "once" : "reject"
  await Promise.allSettled([api("POST", `/permission/${id}/reply`, { reply })])
}

export function onPermissionReplied({ sessionID, requestID, reply }: any): void {
  const what = pending(sessionID).get(requestID)
  if (!what) return
  pending(sessionID).delete(requestID)
  // A refusal with a message lets the child go on, and its next request clears this.
  if (reply === "reject") memoryOf(sessionID).refusedPermission = what
  watchers.get(sessionID)?.({ kind: "answered", requestID })
}
