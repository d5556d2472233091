// Whether another process lives. Its id cannot say so in another container, so each owner holds a lock on a file.
import { mkdirSync, readdirSync, rmSync, statSync } from "node:fs"
import { dirname, join } from "node:path"
import { codeOf } from "../base/errors.ts"
import { isLocked, tryLock } from "../base/lock.ts"
import { dataFolder } from "../base/paths.ts"

const KEEP_MS = 7 * 86_400_000

/** A lock that nothing refers to would be collected, and so released. */
const held = new Map<string, Disposable | undefined>()

/** Holds the owner's lock until this process ends. Call it before the name is stored. */
export function showPresence(owner: string): void {
  const path = lockOf(owner)
  if (held.has(path)) return
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    removeOld(dirname(path))
    held.set(path, tryLock(path, "EXCLUSIVE"))
  } catch {
    // Without a data folder work goes on, and others go by the process id.
  }
}

/** Goes by the process id where there is no lock, as for an owner that runs an earlier release. */
export function isPresent(owner: string | null, pid: number): boolean {
  return (owner === null ? undefined : isLocked(lockOf(owner))) ?? isAnotherProcess(pid)
}

function isAnotherProcess(pid: number): boolean {
  try {
    return pid !== process.pid && process.kill(pid, 0)
  } catch (error) {
    return codeOf(error) === "EPERM"
  }
}

function lockOf(owner: string): string {
  return dataFolder("owners", encodeURIComponent(owner))
}

function removeOld(folder: string): void {
  for (const path of readdirSync(folder).map((name) => join(folder, name))) {
    const madeAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0
    if (Date.now() - madeAt > KEEP_MS && !isLocked(path)) rmSync(path, { force: true })
  }
}
