import { journal } from "./database.ts"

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
      const row = journal()
        .db.query<{ body: string }, [string, string]>("SELECT body FROM records WHERE kind = ? AND key = ?")
        .get(kind, key)
      return row ? JSON.parse(row.body) : undefined
    },
    put(key, value) {
      const { db } = journal()
      db.query("REPLACE INTO records VALUES (?, ?, ?, ?)").run(kind, key, Date.now(), JSON.stringify(value))
      db.query(
        "DELETE FROM records WHERE rowid IN (SELECT rowid FROM records WHERE kind = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
      ).run(kind, keep)
    },
    delete(key) {
      journal().db.query("DELETE FROM records WHERE kind = ? AND key = ?").run(kind, key)
    },
    update(key, change) {
      const apply = (): T | undefined => {
        const value = change(store.get(key))
        if (value === undefined) store.delete(key)
        else store.put(key, value)
        return value
      }
      return journal().db.transaction(apply).immediate()
    },
    list(keyPrefix = "") {
      return journal()
        .db.query<{ key: string; body: string }, [string, string]>(
          "SELECT key, body FROM records WHERE kind = ? AND instr(key, ?) = 1 ORDER BY rowid DESC",
        )
        .all(kind, keyPrefix)
        .map((row) => ({ key: row.key, value: JSON.parse(row.body) }))
    },
  }
  return store
}
