import { randomInt } from "node:crypto"
import { createServer } from "node:net"
import { setTimeout as sleep } from "node:timers/promises"
import { inTurn } from "./collisions/turns.ts"

const TAKEN = [
  /EADDRINUSE|AddrInUse|address (is )?(already )?in use|only one usage of each socket address/i,
  /\bport\b.{0,20}\b(in use|already (allocated|used|taken))|:\d+\S* is already used/i,
  /container name .* is already in use/i,
  /database (table )?is locked|SQLITE_BUSY|\bELOCKED\b|\.lock'?: File exists/i,
  /(could not|couldn't|cannot|can't|unable to|failed to) (acquire|obtain|get|take)\b.{0,30}\block/i,
  /\block(file| file)?\b.{0,60}\b(held|in use|already exists|temporarily unavailable)|locked by another/i,
]
/** All that `runShell` gives for a command that printed nothing, as `flock -n` does. */
const SILENCE = /^\s*(\(exit \d+\))?\s*$/
/** A slower silent failure is an ordinary one, and running each of those alone would stop all other checks. */
const AT_ONCE_MS = 1500

/** Going alone does not stop a child's own shell, or another OpenCode, from holding the port for a moment. */
const PAUSES_MS = [400, 800, 1600]
const GOES_ALONE_FOR_MS = 10 * 60_000
const MAX_REMEMBERED_COMMANDS = 200

/** Above the ports that projects choose, and below those that Kubernetes and the systems hand out. */
const PORTS = { from: 20_000, to: 30_000 }
const MAX_PORT_TRIES = 100

const goesAloneUntil = new Map<string, number>()
const heldPorts = new Set<number>()

type Result = { passed: boolean; output: string }

/** Runs a check beside the others, and again alone if it seems to have failed over a port or a lock. */
export async function withoutCollisions<T extends Result>(
  command: string,
  run: () => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  if ((goesAloneUntil.get(command) ?? 0) > Date.now()) return runAlone(run, signal)
  let since = 0
  const { result, overlapped } = await inTurn({ alone: false, signal }, () => {
    since = Date.now()
    return run()
  })
  const gaveUpAtOnce = !result.passed && SILENCE.test(result.output) && Date.now() - since < AT_ONCE_MS
  const collided = foundTaken(result) || (overlapped && gaveUpAtOnce)
  if (!collided) return result
  const again = await runAlone(run, signal)
  if (again.passed) rememberCollision(command)
  return again
}

async function runAlone<T extends Result>(run: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  for (let tries = 0; ; tries++) {
    const { result } = await inTurn({ alone: true, signal }, run)
    const pause = PAUSES_MS[tries]
    if (!pause || !foundTaken(result)) return result
    // The timer would reject with an error of its own, where callers expect the reason that they aborted with.
    await sleep(pause * (0.5 + Math.random()), undefined, { signal }).catch(() => signal?.throwIfAborted())
  }
}

function foundTaken({ passed, output }: Result): boolean {
  return !passed && TAKEN.some((sign) => sign.test(output))
}

function rememberCollision(command: string): void {
  goesAloneUntil.delete(command)
  goesAloneUntil.set(command, Date.now() + GOES_ALONE_FOR_MS)
  if (goesAloneUntil.size > MAX_REMEMBERED_COMMANDS) goesAloneUntil.delete(goesAloneUntil.keys().next().value as string)
}

/** A port that is free now and has no other holder here. It is random, so another process is unlikely to choose it. */
export async function freePort(): Promise<number> {
  for (let tries = 0; tries < MAX_PORT_TRIES; tries++) {
    const port = randomInt(PORTS.from, PORTS.to)
    if (heldPorts.has(port)) continue
    heldPorts.add(port)
    if (await canListen(port)) return port
    releasePort(port)
  }
  throw new Error(`Found no free port between ${PORTS.from} and ${PORTS.to}.`)
}

export function releasePort(port: number): void {
  heldPorts.delete(port)
}

function canListen(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy())
    server.once("error", () => resolve(false))
    server.listen(port, "127.0.0.1", () => server.close(() => resolve(true)))
  })
}
