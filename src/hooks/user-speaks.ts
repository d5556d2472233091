import wroteText from "../../rules/tasks/user-wrote.md" with { type: "text" }
import { listed } from "../base/format.ts"
import { sessionState } from "../base/session-state.ts"
import { fill } from "../base/template.ts"
import { cancelRun, liveRuns } from "../engine/live.ts"
import { dropResults } from "../engine/report/background.ts"
import { awaitedAnswer, noteMessage, noteRequest, noteTurnEnd, release } from "../engine/speaking.ts"
import { runsSince } from "../journal/runs.ts"
import { cancelParking } from "../routing/parking.ts"
import type { Hook } from "./hook.ts"

const takenBack = sessionState((): { messageID?: string } => ({}))

/** Lets the user write during a run, stop it with Esc, and take back the message that started it. */
export const userSpeaks: Hook = {
  name: "user-speaks",
  essential: true,

  message({ sessionID, fromUser, isQueued, notes }) {
    if (!fromUser || isQueued) return undefined
    takenBack(sessionID).messageID = undefined
    const runs = noteMessage(sessionID).map(({ run }) => run.id)
    return runs.length > 0 ? { notes: [...notes, fill(wroteText, { runs: listed(runs) })] } : undefined
  },

  request({ sessionID, isBehind }) {
    noteRequest(sessionID, isBehind?.() ?? false)
    return undefined
  },

  idle({ sessionID, isBehind }) {
    if (isBehind?.()) return undefined
    noteTurnEnd(sessionID)
    for (const live of liveRuns(sessionID)) release(live)
    return undefined
  },

  aborted({ sessionID }, { host }) {
    for (const live of noteTurnEnd(sessionID)) cancelRun(live, "the call was aborted")
    const held = liveRuns(sessionID).filter(
      (live) => !live.parent && live.run.landing && !live.run.cancelled && awaitedAnswer(live),
    )
    const ids = listed(held.map(({ run }) => run.id))
    if (ids) void host.show(sessionID, `The work of ${ids} will not arrive until your next message has an answer.`)
    return undefined
  },

  async undone({ sessionID, messageID, sentAt }, { project }) {
    const state = takenBack(sessionID)
    if (state.messageID === messageID) return undefined
    state.messageID = messageID
    const since = await sentAt()
    const started = runsSince(project.repository, since)
      .filter((run) => run.sessionID === sessionID && (run.resumedAt.at(-1) ?? run.createdAt) >= since)
      .map(({ id }) => id)
    const stopped = liveRuns(sessionID).filter(({ run }) => started.includes(run.id))
    for (const live of stopped) cancelRun(live, "its message was taken back")
    for (const id of started) {
      dropResults(id)
      cancelParking(sessionID, id)
    }
    // The others have no message left to wait for.
    for (const live of liveRuns(sessionID)) release(live)
    const ids = listed(stopped.map(({ run }) => run.id))
    return ids ? { toast: `/undo stopped ${ids}. Say "resume" to carry on.` } : undefined
  },
}
