// What a message of the user's does to the runs of their chat: it ends the waits for them, and holds their work back.
import { sessionState } from "../base/session-state.ts"
import { untilAborted } from "../base/waiting.ts"
import { type Actor, type LiveRun, liveRuns } from "./live.ts"

const chatOf = sessionState(() => ({
  isInTurn: false,
  /** Aborted while the turn has not seen the user's latest message. */
  unread: new AbortController(),
  /** The runs that this turn would be waiting for, had the user not written. */
  leftRunning: new Set<LiveRun>(),
}))

/** The user has written. Gives the runs that now wait for the answer. */
export function noteMessage(sessionID: string): LiveRun[] {
  const chat = chatOf(sessionID)
  const runs = liveRuns(sessionID).filter(({ run }) => !run.subject && run.kind !== "turn" && !run.cancelled)
  for (const live of runs) hold(live)
  chat.unread.abort()
  if (!chat.isInTurn) chat.unread = new AbortController()
  return runs
}

export function noteRequest(sessionID: string, isBehind: boolean): void {
  const chat = chatOf(sessionID)
  chat.isInTurn = true
  if (isBehind) chat.unread.abort()
  else if (chat.unread.signal.aborted) chat.unread = new AbortController()
}

/** Gives the runs that the turn had stopped waiting for. */
export function noteTurnEnd(sessionID: string): LiveRun[] {
  const chat = chatOf(sessionID)
  const runs = [...chat.leftRunning]
  Object.assign(chat, { isInTurn: false, unread: new AbortController(), leftRunning: new Set() })
  return runs
}

/** Waits, unless the session's model has a message of the user's to read, or gets one. Gives false if that ended it. */
export async function unlessUserWrites(sessionID: string, wait: Promise<unknown>): Promise<boolean> {
  const { signal } = chatOf(sessionID).unread
  return untilAborted(wait, signal).then(
    () => true,
    (error) => (signal.aborted ? false : Promise.reject(error)),
  )
}

/**
 * The model starts a run, or waits for one. If it has read the user's message, that is its answer for this run, which
 * could otherwise never end.
 */
export function noteWanted(live: LiveRun): void {
  if (chatOf(live.run.sessionID).unread.signal.aborted) hold(live)
  else release(live)
}

export function noteLeftRunning(live: LiveRun): void {
  chatOf(live.run.sessionID).leftRunning.add(live)
}

function hold(live: LiveRun): void {
  live.hold.answer ??= Promise.withResolvers()
}

export function release(live: LiveRun): void {
  live.hold.answer?.resolve()
  live.hold.answer = undefined
}

/** The answer that this run's hand-over waits for, if any. A child's own run waits for the same one as its parent. */
export function awaitedAnswer(live: LiveRun): Promise<void> | undefined {
  return live.parent ? awaitedAnswer(live.parent.live) : live.hold.answer?.promise
}

export async function untilAnswered({ live, stop }: Actor): Promise<void> {
  const answer = awaitedAnswer(live)
  if (answer) await untilAborted(answer, stop.signal)
}
