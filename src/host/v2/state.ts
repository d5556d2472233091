import { sessionState } from "../../base/session-state.ts"
import type { ModelChoice } from "../port.ts"
import type { ChildWatcher } from "./child-events.ts"
import type { Context } from "./context.ts"

export type Selection = { agent: string; model?: ModelChoice }

/** What the adapter remembers of a session between the host's calls. */
export type SessionState = {
  /** Every instance gets every event; only the one that runs the session acts on it. */
  owner?: Context
  /** Puts the changes to the session's agent and model in a row. */
  queue: Promise<unknown>
  hasHistory?: boolean
  /** The agent and model of the current or latest turn. */
  latest?: Selection
  /** Set from a turn's first message to its end. */
  turn?: TurnState
  /** Shown to the user once that costs no model request. */
  notices: string[]
  /** While a summary is being written: the id of the first message it is to replace. */
  summarising?: string
  /** What the `compacted` hooks added to the latest summary. */
  summaryNotes?: Promise<string[]>
}

export type TurnState = {
  /** A switch outlives the turn on this host, so the session's own choice is kept to put it back. */
  switched?: { from: Selection; to: Selection }
  hiddenTools?: string[]
  onlyTools?: string[]
  refusal?: string
  /** A message has been accepted that no request has carried yet. */
  hasInput?: boolean
  /** The ids of the user's messages that are on their way to the next request. */
  typed: Set<string>
  isCompacting?: boolean
  /** The texts of our own messages. The host drops their metadata. */
  sent: Set<string>
  /** The request that is being made answers only messages of ours. */
  answersPlugin?: boolean
  /** The headers of the latest response, which the host leaves out of its errors. */
  headers?: Headers
  runningTools: Set<string>
  ended: AbortController
}

export const stateOf = sessionState<SessionState>(() => ({ queue: Promise.resolve(), notices: [] }))

/** The session's current turn, which begins here if none is open. */
export function turnOf(ctx: Context, sessionID: string): TurnState {
  const state = stateOf(sessionID)
  state.owner = ctx
  state.turn ??= { sent: new Set(), typed: new Set(), runningTools: new Set(), ended: new AbortController() }
  return state.turn
}

export function inOrder<T>(sessionID: string, work: () => Promise<T>): Promise<T> {
  const state = stateOf(sessionID)
  const result = state.queue.then(work, work)
  state.queue = result
  return result
}

/** The children being asked. One in a worktree reports to another instance than the one that asked. */
export const askedChildren = new Map<string, ChildWatcher>()
