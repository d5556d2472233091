import { setImmediate } from "node:timers/promises"

const BATCH = 1000

/** Goes through a long list without holding up the host, whose thread this is. */
export async function paced<T>(items: Iterable<T>, visit: (item: T) => void): Promise<void> {
  let count = 0
  for (const item of items) {
    visit(item)
    if (++count % BATCH === 0) await setImmediate()
  }
}
