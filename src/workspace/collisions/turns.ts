/** `overlapped` says whether another turn ran at any moment of this one. */
type Turn = { alone: boolean; overlapped: boolean; begin(): void }

const running = new Set<Turn>()
const waiting = new Set<Turn>()

/** Runs `work` beside other turns, or with none. Turns begin in the order they were asked for, so none starves. */
export async function inTurn<T>(
  { alone, signal }: { alone: boolean; signal?: AbortSignal },
  work: () => Promise<T>,
): Promise<{ result: T; overlapped: boolean }> {
  signal?.throwIfAborted()
  const { promise: begun, resolve, reject } = Promise.withResolvers<void>()
  const turn: Turn = { alone, overlapped: false, begin: resolve }
  const giveUp = (): void => reject(signal?.reason)
  signal?.addEventListener("abort", giveUp)
  waiting.add(turn)
  beginTurns()
  try {
    await begun
    return { result: await work(), overlapped: turn.overlapped }
  } finally {
    signal?.removeEventListener("abort", giveUp)
    waiting.delete(turn)
    running.delete(turn)
    beginTurns()
  }
}

function beginTurns(): void {
  for (const turn of waiting) {
    if ([...running].some((other) => other.alone || turn.alone)) return
    waiting.delete(turn)
    running.add(turn)
    if (running.size > 1) for (const each of running) each.overlapped = true
    turn.begin()
  }
}
