import { once } from "node:events"
import type { LimitFunction } from "p-limit"

/** Waits for a place in the queue, and holds it until it is disposed of. Rejects with the signal's reason. */
export async function acquire(queue: LimitFunction, signal: AbortSignal): Promise<Disposable> {
  const [begun, over] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()]
  void queue(() => {
    begun.resolve()
    return over.promise
  })
  try {
    await untilAborted(begun.promise, signal)
    return { [Symbol.dispose]: over.resolve }
  } catch (error) {
    over.resolve()
    throw error
  }
}

/** Waits for the promise, but rejects with the signal's reason if that aborts first. */
export async function untilAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  signal.throwIfAborted()
  const done = new AbortController()
  const aborted = once(signal, "abort", { signal: done.signal }).then(() => Promise.reject(signal.reason))
  return Promise.race([promise, aborted]).finally(() => done.abort())
}
