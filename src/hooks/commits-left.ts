import { plural } from "../base/format.ts"
import { sessionState } from "../base/session-state.ts"
import { runsSince } from "../journal/runs.ts"
import { branchName, whereIs } from "../run/result.ts"
import type { Run } from "../run/state.ts"
import type { Hook } from "./hook.ts"

/** What the user has taken back since their last message. */
const takenBack = sessionState((): { messageID?: string; since?: number } => ({}))

/**
 * OpenCode's own /undo puts files back and leaves commits. Any message in the session would make that undo final, so
 * it is a toast at first, and a notice only with the user's next message.
 */
export const commitsLeft: Hook = {
  name: "commits-left",

  async undone({ sessionID, messageID, sentAt, toast }, app) {
    const state = takenBack(sessionID)
    if (state.messageID === messageID) return undefined
    state.messageID = messageID
    state.since = await sentAt()
    const notice = noticeFor(app.project.repository, sessionID, state.since)
    return notice ? { toast: toast ? `${toast}\n${notice}` : notice } : undefined
  },

  message({ sessionID, fromUser }, app) {
    if (!fromUser) return undefined
    const state = takenBack(sessionID)
    const notice = noticeFor(app.project.repository, sessionID, state.since)
    Object.assign(state, { messageID: undefined, since: undefined })
    if (notice) void app.host.show(sessionID, notice, "warning")
    return undefined
  },
}

function noticeFor(repository: string, sessionID: string, since: number | undefined): string | undefined {
  if (since === undefined) return undefined
  const runs = runsSince(repository, since)
  // What an isolated child's own run commits is part of that child's work.
  const isOwn = ({ sessionID: caller, parent }: Run): boolean =>
    caller === sessionID ||
    runs.some((run) => run.id === parent?.run && !run.tasks.get(parent.task)?.task.isolate && isOwn(run))
  const lines = runs.filter(isOwn).flatMap((run) => {
    const committed = [...run.tasks.values()].filter((state) => whereIs(run, state) === "commits")
    const count = committed.flatMap(({ landings }) => landings.filter(({ at }) => at >= since)).length
    if (count === 0 || !run.landing) return []
    const stop = run.endedAt === undefined && !run.cancelled ? `/stop ${run.id}, then ` : ""
    const left = `${run.id} left ${plural(count, "commit")} on ${branchName(run.landing.target)}`
    return `${left}. To take that run's work out: ${stop}/run-undo ${run.id}`
  })
  return lines.length > 0 ? ["/undo does not remove commits.", ...lines].join("\n") : undefined
}
