import { Database } from "bun:sqlite"
import { codeOf } from "./errors.ts"

/**
 * Takes the lock on a file, or gives undefined while another holder has it, in this process or not. It is SQLite's
 * lock on an empty database, because the system releases that when its holder dies.
 */
export function tryLock(path: string): Disposable | undefined {
  const db = new Database(path)
  try {
    db.run("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE")
    return db
  } catch (error) {
    db.close()
    if (codeOf(error) === "SQLITE_BUSY") return undefined
    throw error
  }
}
