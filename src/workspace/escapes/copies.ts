import { lstat, mkdir, readFile, writeFile } from "node:fs/promises"
import { join } from "node:path"
import { isSecretFile } from "../environment/names.ts"

const MAX_COPIED_FILE = 5_000_000
const MAX_COPIED_IN_ALL = 200_000_000

export const ABSENT = "absent"

/** `stamp` changes with every write. `hash` is of the content, and `copy` is where that is kept. */
export type Version = { stamp: string; hash?: string; copy?: string }

export function isSameVersion(a: Version, b: Version): boolean {
  return a.stamp === b.stamp || (a.hash !== undefined && a.hash === b.hash)
}

/** Gives a function that tells a file's version and keeps a copy in `store`. It reads a file once for each write. */
export function versionKeeper(checkout: string, store: string): (file: string) => Promise<Version> {
  const known = new Map<string, Version>()
  const copied = new Set<string>()
  let room = MAX_COPIED_IN_ALL

  async function keep(file: string): Promise<Omit<Version, "stamp">> {
    // It may have gone since it was listed, or not be ours to read.
    const content = await readFile(join(checkout, file)).catch(() => undefined)
    if (!content) return {}
    const hash = Bun.SHA256.hash(content, "hex")
    if (isSecretFile(file)) return { hash }
    const copy = join(store, hash)
    if (!copied.has(hash)) {
      copied.add(hash)
      room -= content.length
      await mkdir(store, { recursive: true, mode: 0o700 })
      await writeFile(copy, content, { mode: 0o600 })
    }
    return { hash, copy }
  }

  return async (file) => {
    const stat = await lstat(join(checkout, file), { bigint: true }).catch(() => undefined)
    if (!stat) return { stamp: ABSENT }
    const stamp = stat.isDirectory() ? "folder" : `${stat.ino} ${stat.ctimeNs} ${stat.size}`
    const last = known.get(file)
    if (last?.stamp === stamp) return last
    const fits = stat.isFile() && stat.size <= Math.min(MAX_COPIED_FILE, room)
    const version = { stamp, ...(fits && (await keep(file))) }
    known.set(file, version)
    return version
  }
}
