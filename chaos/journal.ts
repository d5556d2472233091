import { Database } from "bun:sqlite"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { type CliProcess, startCli } from "../harness/cli.ts"
import { codeOf } from "../src/base/errors.ts"
import { plugin, type Stage } from "./stage.ts"

/** As much of an event as the runner relies on. */
export type Entry = {
  seq: number
  run: string
  at: number
  type: string
  task?: string
  phase?: string
  landings?: { task: string }[]
  outcome?: { status: string; detail?: string }
}

export type TaskJson = {
  id: string
  status: string
  detail?: string
  commit?: string
  where?: string
  kept?: boolean
}
export type RunJson = { id: string; status: string; tasks: TaskJson[] }

type Row = { seq: number; run: string; at: number; body: string }

export function succeeded(ending: { status: string } | undefined): boolean {
  return ending?.status === "verified" || ending?.status === "done"
}

/** Reads the events that are written from now on. Each call of `read` gives the new ones. */
export function followJournal(stage: Stage): Disposable & { read(): Entry[] } {
  let db: Database | undefined
  const rowsAfter = (seq: number): Row[] => {
    if (!db && !existsSync(fileOf(stage))) return []
    db ??= new Database(fileOf(stage), { readonly: true })
    try {
      return db.query<Row, [number]>("SELECT seq, run, at, body FROM events WHERE seq > ? ORDER BY seq").all(seq)
    } catch (error) {
      // The host is creating the file, or recovering it after a kill.
      if (codeOf(error)?.startsWith("SQLITE_BUSY") || /no such table/.test(String(error))) return []
      throw error
    }
  }
  let seen = rowsAfter(0).at(-1)?.seq ?? 0
  return {
    read() {
      const rows = rowsAfter(seen)
      seen = rows.at(-1)?.seq ?? seen
      return rows.map(({ body, ...row }) => ({ ...JSON.parse(body), ...row }))
    },
    [Symbol.dispose]: () => db?.close(),
  }
}

/** SQLite writes over its old log before it asks for space, and would not notice a full disk. This changes no row. */
export function dropSpareLog(stage: Stage): void {
  using db = new Database(fileOf(stage))
  try {
    db.run("PRAGMA busy_timeout = 1000; PRAGMA wal_checkpoint(TRUNCATE)")
  } catch (error) {
    // Another fault has filled the disk already.
    if (codeOf(error) !== "SQLITE_FULL") throw error
  }
}

export function damageIn(stage: Stage): string[] {
  using db = new Database(fileOf(stage), { readonly: true })
  db.run("PRAGMA busy_timeout = 5000")
  return (db.query("PRAGMA quick_check").values().flat() as string[]).filter((finding) => finding !== "ok")
}

/** Starts `opencode-ultra` with these arguments. */
export function command({ app }: Stage, ...args: string[]): CliProcess {
  return startCli(app, args, { entry: join(plugin, "src", "cli", "main.ts") })
}

/** The run as the command line shows it. */
export async function storedRun(stage: Stage, id: string): Promise<RunJson> {
  const { code, stdout, stderr } = await command(stage, "runs", id, "--json").ended
  if (code !== 0) throw new Error(`opencode-ultra runs failed: ${stderr}`)
  return JSON.parse(stdout)
}

function fileOf({ data }: Stage): string {
  return join(data, "journal.sqlite")
}
