import { lstatSync } from "node:fs"
import { rm, rmdir } from "node:fs/promises"
import { join, posix } from "node:path"
import { type Difference, SUBMODULE, type Trees } from "../git/trees.ts"

/**
 * Takes the working tree's files from one snapshot's content to another's, and touches nothing else. It writes none
 * if the user has `edited` one since the first snapshot, or has ignored files `inTheWay`.
 */
export async function writeChanges(
  trees: Trees,
  from: string,
  to: string,
): Promise<{ edited: string[]; inTheWay: string[] }> {
  const change = (await trees.differences(from, to)).filter(
    ({ before, after }) => (after ?? before)?.mode !== SUBMODULE,
  )
  const since = new Set((await trees.differences(from, await trees.snapshot())).map(({ path }) => path))
  const edited = change.map(({ path }) => path).filter((path) => since.has(path))
  const inTheWay = edited.length > 0 ? [] : unknownFilesUnder(trees.checkout, change)
  if (edited.length + inTheWay.length > 0) return { edited, inTheWay }

  for (const { path } of change.filter(({ after }) => !after)) await removeFile(trees.checkout, path)
  const written = change.flatMap(({ path, after }) => (after ? [path] : []))
  await trees.checkOut(to, written)
  return { edited, inTheWay }
}

/** What stands where the change adds a file or a folder, though its first side has nothing there. */
export function unknownFilesUnder(checkout: string, change: Difference[]): string[] {
  const removed = change.flatMap(({ path, after }) => (after ? [] : [path]))
  const blocker = (path: string, wantsFolder: boolean): string | undefined => {
    const above = posix.dirname(path)
    const higher = above === "." ? undefined : blocker(above, true)
    if (higher || removed.some((file) => file === path || file === above)) return higher
    const found = lstatSync(join(checkout, path), { throwIfNoEntry: false })
    return found && !(wantsFolder && found.isDirectory()) && !isReplacedFolder(path) ? path : undefined
  }
  const isReplacedFolder = (path: string): boolean => removed.some((file) => file.startsWith(`${path}/`))
  return [...new Set(change.flatMap(({ path, before }) => (before ? [] : (blocker(path, false) ?? []))))]
}

/** As git does, it also removes the folders that this leaves empty. */
async function removeFile(checkout: string, path: string): Promise<void> {
  await rm(join(checkout, path), { force: true })
  for (let folder = posix.dirname(path); folder !== "."; folder = posix.dirname(folder)) {
    const [removal] = await Promise.allSettled([rmdir(join(checkout, folder))])
    if (removal.status === "rejected") return
  }
}
