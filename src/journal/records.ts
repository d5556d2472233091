import { codeOf } from "../base/errors.ts"
import { despiteDamage, journal } from "./database.ts"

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
  return {
    get: (key) => despiteDamage(() => store.get(key)),
    put: (key, value) => despiteDamage(() => store.put(key, value)),
    delete: (key) => despiteDamage(() => store.delete(key)),
    update: (key, change) => despiteDamage(() => store.update(key, change)),
    list: (keyPrefix) => despiteDamage(() => store.list(keyPrefix)),
  }
}

/** Records that work must not fail over. What a full disk refuses is kept in this process until it is written again. */
export function lenientRecords<T>(kind: string, keep = 1000): Records<T> {
  const stored = records<T>(kind, keep)
  const unsaved = new Map<string, T | undefined>()

  function get(key: string): T | undefined {
    return unsaved.has(key) ? unsaved.get(key) : stored.get(key)
  }

  function update(key: string, change: (value: T | undefined) => T | undefined): T | undefined {
    try {
      const value = stored.update(key, (saved) => change(unsaved.has(key) ? unsaved.get(key) : saved))
      unsaved.delete(key)
      return value
    } catch (error) {
      if (!/^SQLITE_(FULL|IOERR|READONLY)/.test(codeOf(error) ?? "")) throw error
      const value = change(get(key))
      unsaved.set(key, value)
      if (unsaved.size > keep) unsaved.delete(unsaved.keys().next().value as string)
      return value
    }
  }

  return {
    get,
    update,
    put: (key, value) => void update(key, () => value),
    delete: (key) => void update(key, () => undefined),
    list(keyPrefix = "") {
      const own = [...unsaved].flatMap(([key, value]) =>
        value !== undefined && key.startsWith(keyPrefix) ? [{ key, value }] : [],
      )
      return [...own.reverse(), ...stored.list(keyPrefix).filter(({ key }) => !unsaved.has(key))]
    },
  }
}
