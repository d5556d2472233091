import { once } from "node:events"
import type { LiveRun, LiveTask } from "../live.ts"

type Holder = { files: string[]; released: Promise<void> }

const holdersByRun = new WeakMap<LiveRun, Set<Holder>>()

/**
 * Waits until the tasks that met a conflict in one of these files earlier have landed or ended. Were they all to mend
 * at once, each landing would undo the mending of the rest.
 */
export async function takeMendingTurn({ live, stop }: LiveTask, files: string[]): Promise<Disposable> {
  const holders = holdersByRun.get(live) ?? new Set<Holder>()
  const ahead = [...holders].filter((holder) => holder.files.some((file) => files.includes(file)))
  const { promise: released, resolve } = Promise.withResolvers<void>()
  const own = { files, released }
  holdersByRun.set(live, holders.add(own))
  if (!stop.signal.aborted)
    await Promise.race([Promise.all(ahead.map((holder) => holder.released)), once(stop.signal, "abort")])
  return {
    [Symbol.dispose]() {
      holders.delete(own)
      resolve()
    },
  }
}
