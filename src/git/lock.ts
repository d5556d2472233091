import { tryLock } from "../base/lock.ts"
import { checkoutOf } from "../base/project.ts"
import { gitPaths } from "./git.ts"

const POLL_MS = 25

/** Runs `work` while no other run or process moves this checkout's files. No check may run meanwhile. */
export async function withLock<T>(checkout: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  if (!checkoutOf(checkout)) return work()
  const [path = ""] = await gitPaths(checkout, ["opencode-ultra-landing"])
  for (;;) {
    using lock = tryLock(path)
    if (lock) return await work()
    await Bun.sleep(POLL_MS)
    signal?.throwIfAborted()
  }
}
