import continuation from "../../rules/wake.md" with { type: "text" }
import type { App } from "../app.ts"
import { messageOf } from "../base/errors.ts"
import { fill } from "../base/template.ts"
import { isMissingSession } from "../host/errors.ts"
import { asOwner, isAlive } from "../journal/ownership.ts"
import { markHealthy } from "./health.ts"
import { describeTime, MAX_RESTARTS, MAX_WAKES, type Parked, parkedWork, parkingKey, waitingWork } from "./parking.ts"

/** Timers stand still while a laptop sleeps, so the clock is read at least this often. */
const LOOK_EVERY_MS = 30_000
/** Work that is found this long after its time is not continued unasked. */
const OVERDUE_MS = 10 * 60_000
/** The process that parked the work is the one its user is looking at, so others let it go first. */
export const HEAD_START_MS = 3000

export type WakeRun = (app: App, runID: string) => unknown

/** The engine imports routing, so its way of waking a run is handed in at start-up. */
const waking = {
  timers: new Map<string, Timer>(),
  wakeRun: undefined as WakeRun | undefined,
  handedIn: Promise.withResolvers<void>(),
}

type NewParking = Pick<Parked, "sessionID" | "runID" | "until" | "models" | "selections">

/** Stores the work and arms its wake. Returns what to tell the user. */
export function park(app: App, work: NewParking): string {
  const key = parkingKey(work)
  const { wakes = 0, restarts = 0 } = parkedWork.get(key) ?? {}
  const state = app.host.headless || wakes >= MAX_WAKES ? "held" : "armed"
  const { directory } = app.project
  parkedWork.put(key, { ...work, directory, state, wakes, restarts, pid: process.pid, owner: asOwner() })

  const time = describeTime(work.until)
  if (app.host.headless) return `The limit resets at ${time}. Continue this session then.`
  if (state === "held") return `Woken ${wakes} times already, so it waits for /adaptive resume. Next reset: ${time}.`
  arm(app, key)
  return `Parked until ${time}, when it continues by itself. A new message or /adaptive cancel drops the wait.`
}

/** Takes up what earlier or other processes parked in this folder. */
export function rearm(app: App, wakeRun: WakeRun): void {
  waking.wakeRun = wakeRun
  waking.handedIn.resolve()
  if (app.host.headless) return
  for (const work of waitingWork()) {
    const key = parkingKey(work)
    if (work.state !== "armed" || work.directory !== app.project.directory || waking.timers.has(key)) continue
    if (isAlive({ owner: work.owner ?? null, pid: work.pid, heartbeat: Date.now() })) arm(app, key)
    else if (work.until <= Date.now()) hold(app, work, "became due while OpenCode was closed")
    else if (work.restarts >= MAX_RESTARTS) hold(app, work, `has outlasted ${MAX_RESTARTS} restarts`)
    else {
      const adopted = { ...work, pid: process.pid, owner: asOwner(), restarts: work.restarts + 1 }
      parkedWork.update(key, (current) => (current?.state === "armed" && current.pid === work.pid ? adopted : current))
      arm(app, key)
    }
  }
}

/** Continues a session's parked work now, whatever its models' health says. Returns how many pieces there were. */
export async function resumeNow(app: App, sessionID: string): Promise<number> {
  const claimed = waitingWork(sessionID).filter((work) => change(work, { state: "woken", wakes: 0, restarts: 0 }))
  for (const work of claimed) {
    for (const model of work.models) markHealthy(model)
    await carryOn(app, work)
  }
  return claimed.length
}

function arm(app: App, key: string): void {
  clearTimeout(waking.timers.get(key))
  waking.timers.delete(key)
  const work = parkedWork.get(key)
  if (work?.state !== "armed") return

  const left = work.until + (work.pid === process.pid ? 0 : HEAD_START_MS) - Date.now()
  const look = async (): Promise<void> => (left > 0 ? arm(app, key) : wake(app, work))
  const report = (error: unknown): void => app.host.log("error", `Could not wake parked work: ${messageOf(error)}`)
  waking.timers.set(key, setTimeout(() => look().catch(report), Math.max(0, Math.min(left, LOOK_EVERY_MS))).unref())
}

async function wake(app: App, work: Parked): Promise<void> {
  waking.timers.delete(parkingKey(work))
  if (Date.now() - work.until > OVERDUE_MS) return hold(app, work, "is overdue")
  if (!change(work, { state: "woken", wakes: work.wakes + 1 })) return

  const session = await app.host.session(work.sessionID).catch(async (error) => {
    if (!isMissingSession(error)) await holdAfter(error, app, work)
  })
  if (!session) return
  const current = session.model?.model
  if (current && work.selections.length > 0 && !work.selections.includes(current)) {
    return app.host.show(work.sessionID, `Parked work was not continued, because you picked ${current}.`)
  }
  await carryOn(app, work)
}

async function carryOn(app: App, work: Parked): Promise<void> {
  try {
    if (!work.runID) return await app.host.send(work.sessionID, fill(continuation))
    // Start-up is deferred, and `/adaptive resume` may be the request that opened the project.
    await waking.handedIn.promise
    await waking.wakeRun?.(app, work.runID)
  } catch (error) {
    await holdAfter(error, app, work)
  }
}

function holdAfter(error: unknown, app: App, work: Parked): Promise<void> {
  parkedWork.put(parkingKey(work), { ...work, state: "held" })
  const text = `Parked work could not be continued: ${messageOf(error)}. /adaptive resume tries again.`
  return app.host.show(work.sessionID, text, "error")
}

function hold(app: App, work: Parked, why: string): void {
  if (!change(work, { state: "held" })) return
  const text = `Parked work in session ${work.sessionID} ${why}. There, /adaptive resume continues it and /adaptive cancel drops it.`
  void app.host.show(work.sessionID, text, "warning")
}

/** False when another process changed the work first. */
function change(work: Parked, changes: Partial<Parked>): boolean {
  let won = false
  parkedWork.update(parkingKey(work), (current) => {
    won = current?.state === work.state && current.until === work.until
    return current && won ? { ...current, ...changes } : current
  })
  return won
}
