// Checks may share a port or a database, and each may use every core. So few run at once, and one can ask to run alone.
import { availableParallelism } from "node:os"
import type { Holder, Waiter } from "../run/events.ts"

const ROOM = Math.max(3, availableParallelism() >> 1)

/** `ahead` are those that were running when it came. */
type Turn = { alone: boolean; overlapped: boolean; ahead: Turn[]; begin(after?: Holder): void }

const running = new Set<Turn>()
const waiting = new Set<Turn>()

/** Runs `work` beside other turns, or with none. `overlapped` says whether another ran at any moment of it. */
export async function inTurn<T>(
  { alone, signal, waiter }: { alone: boolean; signal?: AbortSignal; waiter?: Waiter },
  work: () => Promise<T>,
): Promise<T & { overlapped: boolean }> {
  signal?.throwIfAborted()
  const { promise: begun, resolve, reject } = Promise.withResolvers<Holder | undefined>()
  const turn: Turn = { alone, overlapped: false, ahead: [...running], begin: resolve }
  const giveUp = (): void => reject(signal?.reason)
  signal?.addEventListener("abort", giveUp)
  waiting.add(turn)
  beginTurns()
  try {
    const after = await begun
    waiter?.waited(after)
    return { ...(await work()), overlapped: turn.overlapped }
  } finally {
    signal?.removeEventListener("abort", giveUp)
    waiting.delete(turn)
    running.delete(turn)
    beginTurns(waiter?.holder)
  }
}

/** First come, first served, except that others pass one who has to wait for a long suite anyway. */
function beginTurns(after?: Holder): void {
  for (const turn of waiting) {
    if (running.size >= ROOM || running.values().some(({ alone }) => alone)) return
    if (turn.alone && running.size > 0) {
      if (turn.ahead.some((other) => running.has(other))) continue
      return
    }
    waiting.delete(turn)
    running.add(turn)
    turn.ahead = []
    if (running.size > 1) for (const each of running) each.overlapped = true
    turn.begin(after)
  }
}
