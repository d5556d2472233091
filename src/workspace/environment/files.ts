import { lstatSync, readdirSync, type Stats } from "node:fs"
import { relative, sep } from "node:path"
import { setImmediate } from "node:timers/promises"
import { codeOf } from "../../base/errors.ts"

const SLICE_MS = 8
const UNREACHABLE = ["ENOENT", "ENOTDIR", "EACCES", "EPERM", "ELOOP", "ENAMETOOLONG"]

let sliceEnd = 0

/** Rethrows unless a file has gone or is closed to us. The user's tools keep writing while we read. */
export function skipUnreachable(error: unknown): undefined {
  if (!UNREACHABLE.includes(codeOf(error) ?? "")) throw error
}

function ifReachable<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch (error) {
    return skipUnreachable(error)
  }
}

export function statsOf(path: string): Stats | undefined {
  return ifReachable(() => lstatSync(path, { throwIfNoEntry: false }))
}

export function namesIn(folder: string): string[] {
  return ifReachable(() => readdirSync(folder)) ?? []
}

/** Differs after any write: unlike the mtime, the ctime cannot be set back. */
export function signatureOf({ ino, mode, size, mtimeMs, ctimeMs }: Stats): string {
  return Bun.hash(new Float64Array([ino, mode, size, mtimeMs, ctimeMs])).toString(36)
}

export function relativePath(folder: string, path: string): string {
  return relative(folder, path).replaceAll(sep, "/")
}

/**
 * Visits folders before what they hold, and follows no link. The calls are synchronous, which is several times quicker
 * than promises, so the host gets its turn between slices.
 */
export async function walk(
  roots: string[],
  visit: (path: string, stats: Stats) => "enter" | "pass" | "stop",
): Promise<void> {
  const pending = [...roots]
  for (let path = pending.pop(); path !== undefined; path = pending.pop()) {
    const stats = statsOf(path)
    const step = stats && visit(path, stats)
    if (step === "stop") return
    if (step === "enter" && stats?.isDirectory()) for (const name of namesIn(path)) pending.push(path + sep + name)
    if (performance.now() > sliceEnd) {
      await setImmediate()
      sliceEnd = performance.now() + SLICE_MS
    }
  }
}
