import { sessionState } from "../../base/session-state.ts"
import { checkSessionID, meaning } from "../errors.ts"
import type { ModelChoice, SessionInfo } from "../port.ts"
import { type Api, type Instance, toChoice } from "./api.ts"
import type { Finish } from "./stream.ts"

export type Selection = { agent: string; model: ModelChoice }

/** What the latest user message set in motion. */
export type TurnState = Selection & {
  messageID: string
  createdAt: number
  /** The session's own choice, before the hooks. */
  selected: Selection
  hiddenTools: string[]
  onlyTools?: string[]
  /** Thrown in place of every further request. */
  refusal?: Error
}

/** One model request. */
export type Step = Selection & {
  instance: Instance
  /** The user message that it answers. */
  messageID: string
  askedAt: number
  /** Absent when the provider's transport is not `fetch`. */
  finish?: Promise<Finish>
  idleOffered?: boolean
}

export type Purpose = "agent" | "title" | "compaction"

/** Kept up to date from events, so that a session started in this process costs no call to the host. */
export type SessionMemory = {
  info?: SessionInfo
  /** Whether anything was said to or by a model. */
  started?: boolean
  status: "idle" | "busy" | "retry"
  /** Aborts when the session goes idle. */
  working: AbortController
  turn?: TurnState
  /** When the user's latest message was made, which is before it is stored. */
  typedAt?: number
  /** When each message was made. The host deletes those taken back before the next message reaches our hooks. */
  sentAt: Map<string, number>
  /** A message that we added to a running turn has not reached a model yet. */
  unanswered?: boolean
  steps: Partial<Record<Purpose, Step>>
  /** The agent's or the summariser's, whichever came last. */
  latestStep?: Step
  /** The error or refused permission that ended the turn. */
  error?: any
  refusedPermission?: string
  /** The HTTP status behind a `failure` hook's decision to stop. */
  stoppedOn?: number
  /** The signal of the `ask` that is waiting on this child. */
  asked?: AbortSignal
}

export const memoryOf = sessionState<SessionMemory>(() => ({
  status: "idle",
  working: new AbortController(),
  sentAt: new Map(),
  steps: {},
}))

export function hasTypedSince(sessionID: string, time: number): boolean {
  return (memoryOf(sessionID).typedAt ?? 0) > time
}

export function rememberInfo({ id, parentID, directory, permission, agent, model, revert }: any): SessionInfo {
  const choice = model && toChoice({ ...model, modelID: model.id })
  const info = {
    id,
    parentID,
    directory,
    rules: permission ?? [],
    agent,
    model: choice,
    ...(revert && { canRedo: true }),
  }
  memoryOf(id).info = info
  return info
}

export async function readSession(api: Api, sessionID: string): Promise<any> {
  checkSessionID(sessionID)
  return api("GET", `/session/${encodeURIComponent(sessionID)}`).catch((error) => {
    throw error.cause?.name === "NotFoundError" ? meaning("NO_SUCH_SESSION", error) : error
  })
}

export async function sessionInfo(api: Api, sessionID: string): Promise<SessionInfo> {
  const memory = memoryOf(sessionID)
  const info = memory.info ?? rememberInfo(await readSession(api, sessionID))
  return memory.turn ? { ...info, agent: memory.turn.agent, model: memory.turn.model } : info
}

export async function hasStarted(api: Api, sessionID: string): Promise<boolean> {
  const memory = memoryOf(sessionID)
  memory.started ??= (await latestMessages(api, sessionID)).some(({ info }) => info.role === "assistant")
  return memory.started
}

export function latestMessages(api: Api, sessionID: string): Promise<{ info: any; parts: any[] }[]> {
  return api("GET", `/session/${sessionID}/message`, undefined, { limit: 20 })
}
