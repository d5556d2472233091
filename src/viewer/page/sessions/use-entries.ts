import { useEffect, useMemo, useState } from "preact/hooks"
import type { Entry } from "../../../trace/entry.ts"
import type { SessionPage } from "../../routes/sessions.ts"
import { api, send } from "../client.ts"
import { attempt } from "../dialogs.tsx"

type Earlier = { entries: Entry[]; cursor?: number }

export type Entries = {
  /** Oldest first. */
  entries: Entry[]
  hasEarlier: boolean
  /** Loads pages until one goes back past `seq`, and gives the oldest number that is then known. */
  loadPast(seq: number): Promise<number | undefined>
}

/** A session's requests: the newest page, which is live, and the earlier ones as far back as `chosen` or the user asks. */
export function useEntries(page: SessionPage | undefined, chosen: number | undefined): Entries {
  const [earlier, setEarlier] = useState<Earlier>()
  // Requests that slide off the newest page are kept, or they would leave a gap above it.
  const seen = useMemo(() => new Map<number, Entry>(), [])
  // More than a page arrived while the tab was hidden, so what it holds no longer joins on.
  if (page?.entries.length && seen.size > 0 && !page.entries.some(({ seq }) => seen.has(seq))) {
    seen.clear()
    setEarlier(undefined)
  }
  for (const entry of page?.entries ?? []) seen.set(entry.seq, entry)
  const all = new Map([...(earlier?.entries ?? []).map((entry) => [entry.seq, entry] as const), ...seen])
  const entries = [...all.values()].sort((a, b) => a.seq - b.seq)
  const cursor = earlier ? earlier.cursor : page?.older
  const hasEarlier = cursor !== undefined && entries.length < (page?.totals.requests ?? 0)

  async function loadPast(seq: number): Promise<number | undefined> {
    let loaded: Earlier = { entries, cursor }
    await attempt(async () => {
      while (page && loaded.cursor !== undefined && (loaded.entries[0]?.seq ?? seq) >= seq) {
        const older: SessionPage = await (await send(api`/sessions/${page.ref}?cursor=${loaded.cursor}`)).json()
        loaded = { entries: [...older.entries, ...loaded.entries], cursor: older.older }
      }
      // Loads can overlap, and the one that went furthest counts.
      setEarlier((last) => (last && (last.cursor ?? 0) < (loaded.cursor ?? 0) ? last : loaded))
      return undefined
    })
    return loaded.entries[0]?.seq
  }

  const isBeyond = hasEarlier && chosen !== undefined && chosen <= (entries[0]?.seq ?? 0)
  useEffect(() => {
    if (isBeyond) void loadPast(chosen)
  }, [isBeyond, chosen])
  return { entries, hasEarlier, loadPast }
}

/** The request `by` after `seq`, or before it if negative. Numbers may have gaps, and the earliest may not be loaded yet. */
export function stepFrom(seq: number, by: number, { entries, hasEarlier }: Entries): number | undefined {
  const to = Math.max(1, seq + by)
  const [first, last] = [entries[0], entries.at(-1)]
  if (hasEarlier && first && to < first.seq) return to
  const landed = by > 0 ? entries.find((entry) => entry.seq >= to) : entries.findLast((entry) => entry.seq <= to)
  return (landed ?? (by > 0 ? last : first))?.seq
}
