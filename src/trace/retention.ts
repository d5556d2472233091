import { readdir, rm, stat } from "node:fs/promises"
import { join } from "node:path"
import { records } from "../journal/records.ts"
import { listSequences, readMetadata } from "./files.ts"
import { sessionFolders } from "./stores.ts"
import { INDEX_NAME } from "./timeline.ts"

export type Retention = { max_days: number; max_mb: number }

type Measured = { folder: string; sizes: Map<string, number>; bytes: number; writtenAt: number }

const MB = 1024 * 1024
const HOUR_MS = 60 * 60 * 1000
/** A store is also pruned whenever a process has added this share of its limit. */
const SLACK = 0.05

const lastPruned = records<number>("trace-pruned", 200)
const added = new Map<string, number>()

export async function pruneIfDue(store: string, bytesAdded: number, retention: Retention): Promise<void> {
  const bytes = (added.get(store) ?? 0) + bytesAdded
  const due = bytes > retention.max_mb * MB * SLACK || Date.now() - (lastPruned.get(store) ?? 0) > HOUR_MS
  added.set(store, due ? 0 : bytes)
  if (!due) return
  lastPruned.put(store, Date.now())
  await prune(store, retention)
}

/** Removes whole sessions, the longest unused first. The last one loses its oldest records instead. */
export async function prune(store: string, { max_days, max_mb }: Retention): Promise<void> {
  const sessions: Measured[] = []
  for (const { folder } of sessionFolders(store)) sessions.push(await measure(folder))
  sessions.sort((a, b) => a.writtenAt - b.writtenAt)

  let excess = sessions.reduce((total, session) => total + session.bytes, 0) - max_mb * MB
  for (const session of sessions) {
    const expired = Date.now() - session.writtenAt > max_days * 24 * HOUR_MS
    if (!expired && excess <= 0) return
    // A project's trace folder may be a link to anywhere, so only what is plainly a trace is removed.
    if (!session.sizes.has(INDEX_NAME) && !readMetadata(session.folder)) continue
    if (!expired && session === sessions.at(-1)) return trim(session, excess)
    await rm(session.folder, { recursive: true, force: true })
    excess -= session.bytes
  }
}

async function measure(folder: string): Promise<Measured> {
  const session: Measured = { folder, sizes: new Map(), bytes: 0, writtenAt: 0 }
  const note = async (name: string): Promise<void> => {
    const { size, mtimeMs } = await stat(join(folder, name))
    session.sizes.set(name, size)
    session.bytes += size
    // Looking at a session can rebuild its index, which must not renew it.
    if (name !== INDEX_NAME) session.writtenAt = Math.max(session.writtenAt, mtimeMs)
  }
  // Settled, because files come and go while other processes record and prune.
  await Promise.allSettled((await readdir(folder).catch(() => [])).map(note))
  return session
}

async function trim({ folder, sizes }: Measured, excess: number): Promise<void> {
  // The index goes first: it would otherwise outgrow the records that are left.
  await rm(join(folder, INDEX_NAME), { force: true })
  let left = excess
  for (const seq of listSequences(folder).slice(0, -1)) {
    if (left <= 0) return
    for (const name of [`${seq}.json`, `${seq}.sse`]) {
      await rm(join(folder, name), { force: true })
      left -= sizes.get(name) ?? 0
    }
  }
}
