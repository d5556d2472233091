// What is to be copied where, and on which thread.
import { once } from "node:events"
import type { Stats } from "node:fs"
import { availableParallelism } from "node:os"
import { join } from "node:path"
import { Worker } from "node:worker_threads"
import pLimit from "p-limit"
import { takeTurn } from "../../base/turns.ts"
import type { Kind } from "./choice.ts"
import { copyItems, type Item, LONG_AGO_MS, type Order } from "./copy.ts"
import type { Move } from "./moves.ts"
import type { Stock } from "./survey.ts"

/** One file, link or folder of the user's. `part` is where its part goes. */
export type Original = { source: string; stats: Stats; kind: Kind; part: Move }

/** Originals by the absolute path of their copies, folders before what they hold. */
export type Plan = Map<string, Original>

/** About what is copied in the time that a thread takes to start. */
const SMALL = { files: 1000, bytes: 32 * 2 ** 20 }

/** Each keeps a core busy, and the disk gains nothing from more than a few. */
const threads = pLimit(Math.min(availableParallelism(), 4))

export function addToPlan(plan: Plan, stock: Stock, destination: string): void {
  const part = { from: stock.source, to: destination }
  for (const [source, stats] of stock.entries) {
    const path = destination + source.slice(stock.source.length)
    if (!plan.has(path)) plan.set(path, { source, stats, kind: stock.kind, part })
  }
}

export function isLarge(entries: [string, Original][]): boolean {
  return entries.length > SMALL.files || entries.reduce((sum, [, { stats }]) => sum + stats.size, 0) > SMALL.bytes
}

/** Gives each copy's signature, in order. It settles only when nothing writes any more, even if it is stopped. */
export async function copyAll(
  entries: [string, Original][],
  moves: Move[],
  signal = new AbortController().signal,
): Promise<(string | undefined)[]> {
  const items = entries.map(([path, { source, stats, kind, part }]): Item => {
    const { mode, size, mtimeMs } = stats
    return { path, source, mode, size, modifiedMs: kind === "build" ? LONG_AGO_MS : mtimeMs, part }
  })
  const order: Order = { items, moves, stop: new Int32Array(new SharedArrayBuffer(4)) }
  if (!isLarge(entries)) return copyItems(order)

  using _turn = await takeTurn(threads, signal)
  const stop = (): void => void Atomics.store(order.stop, 0, 1)
  signal.addEventListener("abort", stop)
  const thread = new Worker(join(import.meta.dir, "copy-thread.ts"), { workerData: order })
  const [signatures] = await once(thread, "message").finally(() => signal.removeEventListener("abort", stop))
  return signatures
}
