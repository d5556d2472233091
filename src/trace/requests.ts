import { existsSync } from "node:fs"
import type { Entry } from "./entry.ts"
import { type Exchange, listSequences, recordPath, tryExchange } from "./files.ts"
import { readAllEntries, readTimeline, readTotals, sumUp, type TimelinePage, type Totals } from "./timeline.ts"

const PAGE_REQUESTS = 100

/** A session's requests by number. `read` gives undefined for a number that it does not have. */
export type Requests = { numbers(): number[]; read(seq: number): Exchange | { problem: string } | undefined }

/** `entry.seq` is the request's number in the session, and `file` that in its folder. */
type Placed = { entry: Entry; folder: string; file: number }

/** The same for every copy of a request, whatever number it has there. */
export function identityOf({ at, purpose, model }: Pick<Entry, "at" | "purpose" | "model">): string {
  return `${at} ${purpose} ${model}`
}

/**
 * A session gains a folder when its storage changes or an import adds to it. Their requests are read as one series, by
 * time, and each keeps its number unless an earlier one has reached that.
 */
function merge(folders: string[]): Placed[] {
  const copies = folders.flatMap((folder) => {
    let time = 0
    return readAllEntries(folder).map((entry) => {
      // Requests that overlap are numbered by their responses, and that order is kept.
      time = Math.max(time, entry.at)
      return { entry, folder, time }
    })
  })
  // A damaged record has no time, and so no identity.
  const byRequest = Map.groupBy(copies, (copy) => (copy.entry.at > 0 ? identityOf(copy.entry) : copy))
  const all = copies.filter((copy) => {
    const same = byRequest.get(identityOf(copy.entry)) ?? [copy]
    // An export may have been made while the response was arriving.
    return copy.folder === (same.find(({ entry }) => entry.ms !== undefined) ?? same[0])?.folder
  })
  let seq = 0
  return all
    .sort((a, b) => a.time - b.time)
    .map(({ entry, folder }) => {
      seq = Math.max(seq + 1, entry.seq)
      return { entry: { ...entry, seq }, folder, file: entry.seq }
    })
}

/** Nearly every session has one folder, whose index answers in the same time at any length. */
function onlyOf(folders: string[]): string | undefined {
  return folders.length === 1 ? folders[0] : undefined
}

export function entriesIn(folders: string[]): Entry[] {
  return merge(folders).map(({ entry }) => entry)
}

export function totalsIn(folders: string[]): Totals {
  const only = onlyOf(folders)
  return only ? readTotals(only) : sumUp(entriesIn(folders))
}

export function pageIn(folders: string[], cursor?: number): TimelinePage {
  const only = onlyOf(folders)
  if (only) return readTimeline(only, cursor)
  const all = entriesIn(folders)
  const start = Math.max(0, (cursor ?? all.length) - PAGE_REQUESTS)
  return { entries: all.slice(start, cursor), totals: sumUp(all), older: start || undefined }
}

export function requestsIn(folders: string[]): Requests {
  const only = onlyOf(folders)
  if (only) {
    return {
      numbers: () => (existsSync(only) ? listSequences(only) : []),
      read: (seq) => (existsSync(recordPath(only, seq)) ? tryExchange(only, seq) : undefined),
    }
  }
  const places = new Map(merge(folders.filter(existsSync)).map((place) => [place.entry.seq, place]))
  return {
    numbers: () => [...places.keys()],
    read(seq) {
      const place = places.get(seq)
      const exchange = place && tryExchange(place.folder, place.file)
      return exchange && "record" in exchange ? { ...exchange, record: { ...exchange.record, seq } } : exchange
    },
  }
}
