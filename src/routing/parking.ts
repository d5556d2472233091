import { formatDuration } from "../base/format.ts"
import { records } from "../journal/records.ts"
import { readRun } from "../journal/runs.ts"

export const MAX_WAKES = 3
export const MAX_RESTARTS = 2

/** Work that stopped because its models are out: a user's own turn, or the parked tasks of a run. */
export type Parked = {
  sessionID: string
  runID?: string
  /** Only an instance that serves this folder wakes it. */
  directory: string
  until: number
  /** The models it waits for. */
  models: string[]
  /** What the session may be on without the user having picked another model. */
  selections: string[]
  /** Armed work wakes by itself, and held work on `/adaptive resume`. Woken work is kept for its counts. */
  state: "armed" | "held" | "woken"
  wakes: number
  restarts: number
  /** The process that armed it. */
  pid: number
  owner?: string
}

export const parkedWork = records<Parked>("parked.v1", 200)

export function parkingKey({ sessionID, runID }: Pick<Parked, "sessionID" | "runID">): string {
  return `${sessionID} ${runID ?? "turn"}`
}

/** What waits in one session, or in all. */
export function waitingWork(sessionID?: string): Parked[] {
  const all = parkedWork.list(sessionID ? `${sessionID} ` : "")
  return all.map(({ value }) => value).filter(isWaiting)
}

/** A run may have been resumed by hand since it was parked. */
function isWaiting({ state, runID }: Parked): boolean {
  if (state === "woken") return false
  const tasks = runID ? readRun(runID)?.tasks.values() : undefined
  return tasks?.some(({ outcome }) => outcome?.status === "parked") ?? true
}

export function isParked(sessionID: string): boolean {
  return waitingWork(sessionID).length > 0
}

/** Drops the waits of a session, or of one of its runs. Returns how many pieces of work were waiting. */
export function cancelParking(sessionID: string, runID?: string): number {
  const all = parkedWork.list(`${sessionID} `).filter(({ value }) => !runID || value.runID === runID)
  for (const { key } of all) parkedWork.delete(key)
  return all.filter(({ value }) => isWaiting(value)).length
}

export function describeTime(until: number, now = Date.now()): string {
  const local = new Date(until).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "long" })
  return `${local} (${until > now ? `in ${formatDuration(until - now)}` : `${formatDuration(now - until)} ago`})`
}
