import { Database } from "bun:sqlite"
import { codeOf } from "./errors.ts"

/**
 * Takes the lock on a file, or gives undefined while another holder has it, in this process or not. It is SQLite's
 * lock on an empty database, because the system releases that when its holder dies. Only an `EXCLUSIVE` one shows
 * to `isLocked`, but two that try for that at once may both fail.
 */
export function tryLock(path: string, kind: "IMMEDIATE" | "EXCLUSIVE" = "IMMEDIATE"): Disposable | undefined {
  const db = new Database(path)
  try {
    db.run(`PRAGMA journal_mode = MEMORY; BEGIN ${kind}`)
    return db
  } catch (error) {
    db.close()
    if (codeOf(error) === "SQLITE_BUSY") return undefined
    throw error
  }
}

/** Undefined when the file cannot tell, as when there is none. It only reads, so two who ask do not see each other. */
export function isLocked(path: string): boolean | undefined {
  try {
    using db = new Database(path, { readonly: true })
    db.run("PRAGMA schema_version")
    return false
  } catch (error) {
    return codeOf(error) === "SQLITE_BUSY" || undefined
  }
}
