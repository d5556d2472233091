import type { Database, SQLQueryBindings } from "bun:sqlite"
import { closeSync, existsSync, mkdirSync, openSync } from "node:fs"
import { dirname } from "node:path"
import { codeOf, messageOf } from "../base/errors.ts"
import { dataFolder } from "../base/paths.ts"
import { LOCK_WAIT_MS, openDatabase, TABLES } from "./format.ts"

const RETRY_MS = 1000
const PASSING_FAULT = /^SQLITE_(FULL|IOERR|READONLY|BUSY|CANTOPEN)/
const DAMAGE = /^SQLITE_(CORRUPT|NOTADB)/

type Write = [sql: string, ...values: SQLQueryBindings[]]

/** Whatever is wrong with the file, the journal goes on in memory and `problem` says why. No caller sees an error. */
export type Journal = {
  db: Database
  problem?: string
  /** What the file is still to get, when its fault is one that may pass, such as a full disk. */
  unsaved?: Write[]
  /** Resolves once the file has it all. */
  caughtUp?: Promise<void>
}

const opened = new Map<string, Journal>()

/** The user's journal, opened on first use and shared by all their OpenCode processes. */
export function journal(): Journal {
  const path = dataFolder("journal.sqlite")
  const current = opened.get(path) ?? open(path)
  opened.set(path, current)
  return current
}

/** Whoever only looks need not create one. */
export function hasJournal(): boolean {
  const path = dataFolder("journal.sqlite")
  return opened.has(path) || existsSync(path)
}

/** True while a crash would leave a journal that lacks what has happened. */
export function isWaitingForDisk(): boolean {
  return journal().unsaved !== undefined
}

export function rows<Row>(sql: string, ...values: SQLQueryBindings[]): Row[] {
  return whereverPossible(({ db }) => db.query<Row, SQLQueryBindings[]>(sql).all(...values))
}

export function write(...[sql, ...values]: Write): void {
  whereverPossible(({ db, unsaved }) => {
    db.query(sql).run(...values)
    unsaved?.push([sql, ...values])
  })
}

/** One transaction, which no other process can interleave with. `work` may run twice. */
export function atomically<T>(work: () => T): T {
  return whereverPossible(({ db, unsaved }) => {
    const before = unsaved?.length ?? 0
    try {
      return db.transaction(work).immediate()
    } catch (error) {
      unsaved?.splice(before)
      throw error
    }
  })
}

function open(path: string): Journal {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    // SQLite would create it readable by everyone, and it holds prompts and reports.
    // Only when it is new: closing any descriptor of the file drops the locks that this process's other threads hold.
    if (!existsSync(path)) closeSync(openSync(path, "a", 0o600))
    return { db: openDatabase(path) }
  } catch (error) {
    const current = { db: openDatabase(":memory:"), problem: describeProblem(error) }
    if (mayPass(error)) returnToFile(current, () => openDatabase(path, 0))
    return current
  }
}

function whereverPossible<T>(work: (journal: Journal) => T): T {
  const current = journal()
  // Inside a transaction, the whole of it has to be done again.
  if (current.problem || current.db.inTransaction) return work(current)
  try {
    return work(current)
  } catch (error) {
    if (![PASSING_FAULT, DAMAGE].some((fault) => fault.test(codeOf(error) ?? ""))) throw error
    moveToMemory(current, error)
    return work(current)
  }
}

function moveToMemory(current: Journal, cause: unknown): void {
  const file = current.db
  Object.assign(current, { db: readablePartOf(file), problem: describeProblem(cause) })
  if (!mayPass(cause)) return
  file.run("PRAGMA busy_timeout = 0")
  returnToFile(current, () => file)
}

function mayPass(fault: unknown): boolean {
  return PASSING_FAULT.test(codeOf(fault) ?? "")
}

/** Keeps what is written from now on, until the file takes it. `connect` must not wait for locks, or the host would stall. */
function returnToFile(current: Journal, connect: () => Database): void {
  const unsaved: Write[] = []
  const { promise: caughtUp, resolve } = Promise.withResolvers<void>()
  Object.assign(current, { unsaved, caughtUp })
  let file: Database | undefined
  const timer = setInterval(() => {
    try {
      file ??= connect()
    } catch (error) {
      current.problem = describeProblem(error)
    }
    if (!file || !saved(file, unsaved)) return
    clearInterval(timer)
    file.run(`PRAGMA busy_timeout = ${LOCK_WAIT_MS}`)
    current.db.close()
    Object.assign(current, { db: file, problem: undefined, unsaved: undefined, caughtUp: undefined })
    resolve()
  }, RETRY_MS).unref()
}

function readablePartOf(file: Database): Database {
  const memory = openDatabase(":memory:")
  for (const table of TABLES) {
    succeeds(() => {
      for (const row of file.query(`SELECT * FROM ${table}`).values() as SQLQueryBindings[][]) {
        memory.query(`INSERT INTO ${table} VALUES (${row.map(() => "?").join()})`).run(...row)
      }
    })
  }
  return memory
}

function saved(file: Database, writes: Write[]): boolean {
  const replay = (): void => {
    for (const [sql, ...values] of writes) file.query(sql).run(...values)
  }
  return succeeds(() => file.transaction(replay).immediate())
}

/** For work on a file that is known to be failing. */
function succeeds(work: () => void): boolean {
  try {
    work()
    return true
  } catch (error) {
    if (codeOf(error)?.startsWith("SQLITE_")) return false
    throw error
  }
}

function describeProblem(error: unknown): string {
  const cause = `The journal ${dataFolder("journal.sqlite")} cannot be used (${messageOf(error)}) and was left as it is.`
  return `${cause} Runs work, but cannot be resumed after a restart.`
}
