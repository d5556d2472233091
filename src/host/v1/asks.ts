import { findProject } from "../../base/project.ts"
import { sessionState } from "../../base/session-state.ts"
import type { Rule } from "../port.ts"
import { actionFor } from "../rules.ts"
import type { Instance } from "./api.ts"
import { memoryOf } from "./sessions.ts"
import { watchers } from "./watchers.ts"

const AUTO_APPROVE_FLAGS = ["--auto", "--yolo", "--dangerously-skip-permissions"]

/** `always` are the patterns that this answer would grant. */
type Ask = { id: string; sessionID: string; permission: string; patterns: string[]; always: string[] }

/** What a session is waiting for, by request id. */
const pending = sessionState(() => new Map<string, Ask>())

/** The host keeps an "always" for one instance, and each workspace has its own. These are by the folder that the user opened. */
const granted = new Map<string, Rule[]>()

export async function onPermissionAsked({ api, host }: Instance, ask: Ask): Promise<void> {
  const { id, sessionID } = ask
  const watch = watchers.get(sessionID)
  // Settled, because the user or `opencode run` may have answered first.
  const answer = (reply: string): Promise<unknown> =>
    Promise.allSettled([api("POST", `/permission/${id}/reply`, { reply })])
  if (watch && isGranted(host.directory, ask)) return void (await answer("once"))
  pending(sessionID).set(id, ask)
  if (!watch) return
  if (!host.headless) return watch({ kind: "asking", requestID: id, what: describe(ask) })
  // `opencode run` answers as its flags say, but only for children that it saw created in its own directory.
  await answer(AUTO_APPROVE_FLAGS.some((flag) => process.argv.includes(flag)) ? "once" : "reject")
}

export function onPermissionReplied(
  { host }: Instance,
  { sessionID, requestID, reply }: { sessionID: string; requestID: string; reply: string },
): void {
  const ask = pending(sessionID).get(requestID)
  if (!ask) return
  pending(sessionID).delete(requestID)
  // The host also reports "always" for other requests that the answer covers, and grants nothing more for those.
  if (reply === "always" && !isGranted(host.directory, ask)) {
    const { directory } = findProject(host.directory)
    const rules = ask.always.map((pattern): Rule => ({ permission: ask.permission, pattern, action: "allow" }))
    granted.set(directory, [...(granted.get(directory) ?? []), ...rules])
  }
  const watch = watchers.get(sessionID)
  // A refusal with a message lets the child go on, and its next request clears this.
  if (watch && reply === "reject") memoryOf(sessionID).refusedPermission = describe(ask)
  watch?.({ kind: "answered", requestID })
}

/** They last as long as the host's own, which go with the instance of the user's folder. */
export function forgetGrants(directory: string): void {
  granted.delete(directory)
}

function isGranted(directory: string, { permission, patterns }: Ask): boolean {
  const rules = granted.get(findProject(directory).directory) ?? []
  return patterns.length > 0 && patterns.every((pattern) => actionFor(rules, permission, pattern) === "allow")
}

function describe({ permission, patterns }: Ask): string {
  return `${permission} (${patterns.join(", ")})`
}
