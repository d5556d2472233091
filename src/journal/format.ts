import { Database } from "bun:sqlite"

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

export const LOCK_WAIT_MS = 5000

export const TABLES = ["runs", "events", "records"]

/** Opens a journal, or `:memory:`, and brings it to the current format. */
export function openDatabase(path: string, lockWaitMs = LOCK_WAIT_MS): Database {
  const db = new Database(path, { strict: true })
  try {
    db.run(`PRAGMA busy_timeout = ${lockWaitMs}`)
    if (formatVersion(db) > MIGRATIONS.length) throw new Error("a newer opencode-ultra wrote it; upgrade this one")
    db.run("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON")
    if (formatVersion(db) < MIGRATIONS.length) db.transaction(() => migrate(db)).immediate()
    // A check of every page would slow each start.
    for (const table of TABLES) db.run(`SELECT max(rowid) FROM ${table}`)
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
