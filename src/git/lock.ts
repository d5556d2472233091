import { Database } from "bun:sqlite"
import { resolve } from "node:path"
import { codeOf } from "../base/errors.ts"
import { git } from "./git.ts"

const POLL_MS = 25

/** Landings take turns in one checkout, and changes to the list of worktrees in the whole repository. */
const FOLDERS = { landing: "--git-dir", worktrees: "--git-common-dir" }

/**
 * Runs `work` while no other process holds this lock. It is SQLite's lock on an empty file in git's folder, because
 * the system releases that when its holder dies.
 */
export async function withLock<T>(
  checkout: string,
  name: keyof typeof FOLDERS,
  work: () => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  const path = resolve(checkout, await git(checkout, ["rev-parse", FOLDERS[name]]), `opencode-ultra-${name}`)
  using db = new Database(path)
  while (!acquire(db)) {
    await Bun.sleep(POLL_MS)
    signal?.throwIfAborted()
  }
  return await work()
}

function acquire(db: Database): boolean {
  try {
    db.run("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE")
    return true
  } catch (error) {
    if (codeOf(error) === "SQLITE_BUSY") return false
    throw error
  }
}
