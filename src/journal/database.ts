import { Database } from "bun:sqlite"
import { closeSync, existsSync, mkdirSync, openSync } from "node:fs"
import { dirname } from "node:path"
import { codeOf, messageOf } from "../base/errors.ts"
import { dataFolder } from "../base/paths.ts"

/** The format's version is the number of these that have run. Released entries never change. */
const MIGRATIONS = [
  `CREATE TABLE runs (
     id TEXT PRIMARY KEY, repository TEXT NOT NULL, created INTEGER NOT NULL,
     ended INTEGER, owner TEXT, pid INTEGER, heartbeat INTEGER
   );
   CREATE INDEX runs_by_repository ON runs (repository, created);
   CREATE TABLE events (
     seq INTEGER PRIMARY KEY AUTOINCREMENT, run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
     at INTEGER NOT NULL, type TEXT NOT NULL, body TEXT NOT NULL
   );
   CREATE INDEX events_by_run ON events (run, seq);
   CREATE TABLE records (
     kind TEXT NOT NULL, key TEXT NOT NULL, updated INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (kind, key)
   );`,
]

export type Journal = {
  db: Database
  /** Why the file could not be used. The journal is then in memory: work goes on, but cannot be resumed. */
  problem?: string
}

const journals = new Map<string, Journal>()

/** The user's journal, opened on first use and shared by all their OpenCode processes. */
export function journal(): Journal {
  const path = dataFolder("journal.sqlite")
  const opened = journals.get(path) ?? openJournal(path)
  journals.set(path, opened)
  return opened
}

function openJournal(path: string): Journal {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    // SQLite would create it readable by everyone, and it holds prompts and reports.
    // Only when it is new: closing any descriptor of the file drops the locks that this process's other threads hold.
    if (!existsSync(path)) closeSync(openSync(path, "a", 0o600))
    return { db: open(path) }
  } catch (error) {
    return inMemory(error)
  }
}

/** Damage deep in the file shows only when a query reaches it. The file is then given up, as if it had not opened. */
export function despiteDamage<T>(work: () => T): T {
  try {
    return work()
  } catch (error) {
    if (!codeOf(error)?.startsWith("SQLITE_CORRUPT") || journal().db.inTransaction) throw error
    Object.assign(journal(), inMemory(error))
    return work()
  }
}

function inMemory(cause: unknown): Journal {
  return { db: open(":memory:"), problem: describeProblem(cause) }
}

export function describeProblem(error: unknown): string {
  const cause = `The journal ${dataFolder("journal.sqlite")} cannot be used (${messageOf(error)}) and was left as it is.`
  return `${cause} Runs work, but cannot be resumed after a restart.`
}

function open(path: string): Database {
  const db = new Database(path, { strict: true })
  try {
    db.run("PRAGMA busy_timeout = 5000")
    if (formatVersion(db) > MIGRATIONS.length) throw new Error("a newer opencode-ultra wrote it; upgrade this one")
    db.run("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON")
    if (formatVersion(db) < MIGRATIONS.length) db.transaction(() => migrate(db)).immediate()
    // A check of every page would slow each start.
    for (const table of ["runs", "events", "records"]) db.run(`SELECT max(rowid) FROM ${table}`)
    return db
  } catch (error) {
    db.close()
    throw error
  }
}

function migrate(db: Database): void {
  for (const migration of MIGRATIONS.slice(formatVersion(db))) db.run(migration)
  db.run(`PRAGMA user_version = ${MIGRATIONS.length}`)
}

function formatVersion(db: Database): number {
  return db.query<{ user_version: number }, []>("PRAGMA user_version").get()?.user_version ?? 0
}
