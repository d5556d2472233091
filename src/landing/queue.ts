// The merge queue: decides which of the waiting candidates form the next batch, and when a slow batch gives way.
import { withLock } from "../git/lock.ts"
import type { Batch, CheckResult, LandingPlace, Round } from "../run/events.ts"
import { type Entry, type Landing, landBatch } from "./batch.ts"

/** A check is slow next to another when it takes this many times as long, and this much more. */
const SLOW_FACTOR = 3
const SLOW_MARGIN_MS = 3000
/** After that a slow candidate has its turn, or a long run of quick ones would starve it. */
const MAX_OVERTAKINGS = 8
const MAX_LINGER_MS = 5000
const POLL_MS = 50

export type QueueSteps<Result> = {
  /** `running` hears when the commands start and end, which they do not for a tree that was checked before. */
  check(
    commit: string,
    commands: string[],
    options: { confirm: boolean; stop: AbortController; running(is: boolean): void },
  ): Promise<Result>
  /** Whether other candidates are about to be ready. */
  expectsMore(): boolean
  note(batch: Batch): void
}

/** `checkMs` is how long the entry's checks took on its own tree. */
export type Queue<Result> = (entry: Entry, checkMs: number, signal: AbortSignal) => Promise<Landing<Result>>

type Waiter<Result> = PromiseWithResolvers<Landing<Result>> & {
  checkMs: number
  overtaken: number
  signal: AbortSignal
}

export function createQueue<Result extends CheckResult>(place: LandingPlace, steps: QueueSteps<Result>): Queue<Result> {
  const waiting = new Map<Entry, Waiter<Result>>()
  let current: { entries: Entry[]; stop: AbortController; isFinal: boolean } | undefined
  let isServing = false
  const waiterOf = (entry: Entry): Waiter<Result> => waiting.get(entry) as Waiter<Result>

  function leave(entry: Entry): void {
    const isInBatch = current?.entries.includes(entry)
    if (isInBatch && current?.isFinal) return
    waiting.get(entry)?.reject(waiterOf(entry).signal.reason)
    if (waiting.delete(entry) && isInBatch) current?.stop.abort()
  }

  function nextBatch(): Entry[] {
    const starved = [...waiting.values()].filter(({ overtaken }) => overtaken >= MAX_OVERTAKINGS)
    const quickest = Math.min(...(starved.length > 0 ? starved : [...waiting.values()]).map(({ checkMs }) => checkMs))
    return [...waiting.keys()].filter((entry) => !isSlow(waiterOf(entry).checkMs, quickest))
  }

  /** Waiting for those that are nearly ready costs less than the run of the checks that it saves. */
  async function linger(): Promise<void> {
    const until = Date.now() + Math.min(MAX_LINGER_MS, ...waiting.values().map(({ checkMs }) => checkMs / 2))
    while (Date.now() < until && waiting.size > 0 && steps.expectsMore()) await Bun.sleep(POLL_MS)
  }

  async function serve(): Promise<void> {
    isServing = true
    while (waiting.size > 0) {
      await linger()
      if (waiting.size > 0) await serveBatch(nextBatch())
    }
    isServing = false
  }

  async function serveBatch(entries: Entry[]): Promise<void> {
    const stop = new AbortController()
    const turn = { entries, stop, isFinal: false }
    const batch = { since: Date.now(), tasks: entries.map(({ id }) => id), checks: 0, rounds: [] as Round[] }
    const running = new Map<string, number>()
    const settled: [Entry, Landing<Result>][] = []
    current = turn

    /** A check may be slow only on the merged tree, so what it has taken so far counts too. */
    function giveWay(): void {
      const own = entries.filter((entry) => waiting.has(entry))
      for (const entry of own) {
        const since = running.get(JSON.stringify(entry.commands)) ?? Infinity
        waiterOf(entry).checkMs = Math.max(waiterOf(entry).checkMs, Date.now() - since)
      }
      const quick = nextBatch()
      const slow = own.filter((entry) => !quick.includes(entry))
      if (turn.isFinal || stop.signal.aborted || slow.length === 0) return
      for (const entry of slow) waiterOf(entry).overtaken += 1
      stop.abort()
    }

    const check = (commit: string, commands: string[], confirm: boolean): Promise<Result> => {
      const key = JSON.stringify(commands)
      const noteRunning = (is: boolean): void => {
        if (is) batch.checks += 1
        void (is ? running.set(key, Date.now()) : running.delete(key))
      }
      return steps.check(commit, commands, { confirm, stop, running: noteRunning })
    }
    const work = (): Promise<void> =>
      landBatch(place, entries, {
        signal: stop.signal,
        check,
        checked: (round) => batch.rounds.push(round),
        handingOver(is) {
          turn.isFinal = is
          for (const entry of entries) if (waiting.get(entry)?.signal.aborted) leave(entry)
        },
        settle: (entry, landing) => settled.push([entry, landing]),
      })

    const watch = setInterval(giveWay, 5 * POLL_MS)
    // Two fast-forwards at once in one checkout can both succeed, and the later then drops the earlier's commit.
    const [ending] = await Promise.allSettled([withLock(place.checkout, "landing", work, stop.signal)])
    clearInterval(watch)
    current = undefined
    const those = (...results: Landing["result"][]): string[] =>
      settled.flatMap(([{ id }, { result }]) => (results.includes(result) ? [id] : []))
    const [sentBack, conflicted] = [those("rejected", "conflict"), those("conflict")]
    steps.note({ ...batch, sentBack, conflicted, landed: those("landed", "nothing") })
    for (const [entry, landing] of settled) {
      waiting.get(entry)?.resolve(landing)
      waiting.delete(entry)
    }
    for (const entry of entries.filter((each) => waiting.has(each))) {
      if (waiterOf(entry).signal.aborted) leave(entry)
      else if (ending.status === "rejected" && !stop.signal.aborted) {
        waiterOf(entry).reject(ending.reason)
        waiting.delete(entry)
      }
    }
    stop.abort()
  }

  return (entry, checkMs, signal) => {
    signal.throwIfAborted()
    const waiter = { ...Promise.withResolvers<Landing<Result>>(), checkMs, overtaken: 0, signal }
    const onAbort = (): void => leave(entry)
    waiting.set(entry, waiter)
    signal.addEventListener("abort", onAbort)
    if (!isServing) void serve()
    return waiter.promise.finally(() => signal.removeEventListener("abort", onAbort))
  }
}

function isSlow(ms: number, other: number): boolean {
  return ms > SLOW_FACTOR * other + SLOW_MARGIN_MS
}
