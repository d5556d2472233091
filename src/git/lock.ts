import { resolve } from "node:path"
import { tryLock } from "../base/lock.ts"
import { git } from "./git.ts"

const POLL_MS = 25

/** Landings take turns in one checkout, and removals of branches in the whole repository. */
const FOLDERS = { landing: "--git-dir", branches: "--git-common-dir" }

/** Runs `work` while nothing else holds this lock, which is a file in git's folder. */
export async function withLock<T>(
  checkout: string,
  name: keyof typeof FOLDERS,
  work: () => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  const path = resolve(checkout, await git(checkout, ["rev-parse", FOLDERS[name]]), `opencode-ultra-${name}`)
  for (;;) {
    using lock = tryLock(path)
    if (lock) return await work()
    await Bun.sleep(POLL_MS)
    signal?.throwIfAborted()
  }
}
