import type { Holder } from "../run/events.ts"

/** Counters by name, each with the most holders it may have. 0 means no limit. */
export type Limits = Record<string, number>

/** One task's hold on the pool. */
export type Seat = {
  /**
   * Gives up at once what `limits` does not name, then waits for all that it lacks and takes it in one step. Never
   * holding part of a request is what keeps a full model from blocking the tasks of another. If it had to wait, it
   * gives whoever made room.
   */
  hold(limits: Limits, priority: number, signal: AbortSignal): Promise<Holder | undefined>
  holds(limits: Limits): boolean
  /** Gives up everything but the named counters. */
  release(keep?: string[]): void
}

type Waiter = { lacks: Limits; priority: number; order: number; grant(): void }

/** `count` is how many held the counter until then. */
type Release = { name: string; count: number; order: number; holder?: Holder }

export type Pool = { seat(holder?: Holder): Seat; inUse(): Map<string, number> }

export function createPool(): Pool {
  const counts = new Map<string, number>()
  /** Waiters that lack the same counters queue together, best last, so a grant looks at one waiter a lane. */
  const lanes = new Map<string, Waiter[]>()
  /** Those since the last dispatch. */
  let releases: Release[] = []
  let arrivals = 0
  let dispatchPending = false

  const fits = ({ lacks }: Waiter): boolean =>
    Object.entries(lacks).every(([name, limit]) => limit === 0 || (counts.get(name) ?? 0) < limit)

  /** Deferred, so that tasks which become ready together compete by priority and not by who asked first. */
  function dispatchSoon(): void {
    if (dispatchPending) return
    dispatchPending = true
    setImmediate(() => {
      dispatchPending = false
      for (let next = nextWaiter(); next; next = nextWaiter()) next.grant()
      releases = []
    })
  }

  function nextWaiter(): Waiter | undefined {
    const heads = [...lanes.values()].map((lane) => lane.at(-1) as Waiter)
    return heads.filter(fits).sort(worseFirst).at(-1)
  }

  function enqueue(waiter: Waiter): () => void {
    const key = JSON.stringify(waiter.lacks)
    const lane = lanes.get(key) ?? []
    lanes.set(key, lane)
    lane.splice(placeIn(lane, waiter), 0, waiter)
    dispatchSoon()
    return () => {
      lane.splice(placeIn(lane, waiter), 1)
      if (lane.length === 0) lanes.delete(key)
    }
  }

  function seat(holder?: Holder): Seat {
    const held = new Set<string>()
    const release = (keep: string[] = []): void => {
      for (const name of held.difference(new Set(keep))) {
        held.delete(name)
        const count = (counts.get(name) ?? 0) - 1
        releases.push({ name, count: count + 1, order: arrivals++, holder })
        if (count > 0) counts.set(name, count)
        else counts.delete(name)
        dispatchSoon()
      }
    }
    const take = (name: string): void => {
      if (!held.has(name)) counts.set(name, (counts.get(name) ?? 0) + 1)
      held.add(name)
    }
    return {
      release,
      holds: (limits) => Object.keys(limits).every((name) => held.has(name)),
      async hold(limits, priority, signal) {
        signal.throwIfAborted()
        release(Object.keys(limits))
        const lacks = Object.fromEntries(Object.entries(limits).filter(([name]) => !held.has(name)))
        if (Object.keys(lacks).length === 0) return undefined
        const order = arrivals++
        const madeRoom = (release: Release): boolean =>
          release.order > order && release.count >= (lacks[release.name] || Infinity)
        return new Promise((resolve, reject) => {
          const giveUp = (): void => {
            dequeue()
            reject(signal.reason)
          }
          const grant = (): void => {
            dequeue()
            signal.removeEventListener("abort", giveUp)
            Object.keys(lacks).forEach(take)
            resolve(releases.findLast(madeRoom)?.holder)
          }
          const dequeue = enqueue({ lacks, priority, order, grant })
          signal.addEventListener("abort", giveUp, { once: true })
        })
      },
    }
  }

  return { seat, inUse: () => new Map(counts) }
}

function worseFirst(a: Waiter, b: Waiter): number {
  return a.priority - b.priority || b.order - a.order
}

function placeIn(lane: Waiter[], waiter: Waiter): number {
  let [low, high] = [0, lane.length]
  while (low < high) {
    const middle = (low + high) >> 1
    if (worseFirst(lane[middle] as Waiter, waiter) < 0) low = middle + 1
    else high = middle
  }
  return low
}
