import { atomically, hasJournal, rows, write } from "./database.ts"

export type Records<T> = {
  get(key: string): T | undefined
  put(key: string, value: T): void
  delete(key: string): void
  /** Reads and writes in one transaction, so that only one process wins a race. Returning undefined deletes. */
  update(key: string, change: (value: T | undefined) => T | undefined): T | undefined
  /** Newest first. */
  list(keyPrefix?: string): { key: string; value: T }[]
}

/** Small durable facts that are not part of a run, shared among the user's processes. Keeps the newest `keep`. */
export function records<T>(kind: string, keep = 1000): Records<T> {
  const store: Records<T> = {
    get(key) {
      if (!hasJournal()) return undefined
      const [row] = rows<{ body: string }>("SELECT body FROM records WHERE kind = ? AND key = ?", kind, key)
      return row ? JSON.parse(row.body) : undefined
    },
    put(key, value) {
      write("REPLACE INTO records VALUES (?, ?, ?, ?)", kind, key, Date.now(), JSON.stringify(value))
      write(
        "DELETE FROM records WHERE rowid IN (SELECT rowid FROM records WHERE kind = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
        kind,
        keep,
      )
    },
    delete(key) {
      write("DELETE FROM records WHERE kind = ? AND key = ?", kind, key)
    },
    update: (key, change) =>
      atomically(() => {
        const value = change(store.get(key))
        if (value === undefined) store.delete(key)
        else store.put(key, value)
        return value
      }),
    list(keyPrefix = "") {
      if (!hasJournal()) return []
      const sql = "SELECT key, body FROM records WHERE kind = ? AND instr(key, ?) = 1 ORDER BY rowid DESC"
      return rows<{ key: string; body: string }>(sql, kind, keyPrefix).map(({ key, body }) => ({
        key,
        value: JSON.parse(body),
      }))
    },
  }
  return store
}
