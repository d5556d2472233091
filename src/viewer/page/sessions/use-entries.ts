import { useMemo, useState } from "preact/hooks"
import type { Entry } from "../../../trace/entry.ts"
import type { SessionPage } from "../../routes/sessions.ts"
import { api, send } from "../client.ts"
import { attempt } from "../dialogs.tsx"

type Earlier = { entries: Entry[]; cursor?: number }

/** A session's requests: the newest page, which is live, and the earlier ones once the user asks for them. */
export function useEntries(page: SessionPage | undefined): { entries: Entry[]; loadEarlier?: () => Promise<void> } {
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
  if (!page || cursor === undefined || entries.length >= page.totals.requests) return { entries }
  const loadEarlier = (): Promise<void> =>
    attempt(async () => {
      const older: SessionPage = await (await send(api`/sessions/${page.ref}?cursor=${cursor}`)).json()
      setEarlier({ entries: [...older.entries, ...(earlier?.entries ?? [])], cursor: older.older })
      return undefined
    })
  return { entries, loadEarlier }
}
