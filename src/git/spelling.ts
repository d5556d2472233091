// On a disk that ignores case, a file is found under any spelling, and git takes a rename of case for no change.
import { existsSync, readdirSync } from "node:fs"
import { join, posix } from "node:path"
import { type GitOptions, git, gitList, pathInput } from "./git.ts"

/** Gives a function that tells how a path is spelled on disk, or undefined where no real folders lead to it. */
export function spellingsIn(top: string): (path: string) => string | undefined {
  type Name = { name: string; isFolder: boolean }
  const folded = (name: string): string => name.normalize().toLowerCase()
  const listings = new Map<string, Map<string, Name[]>>()

  function find(path: string): Name | undefined {
    if (path === ".") return { name: "", isFolder: true }
    const folder = find(posix.dirname(path))
    if (!folder?.isFolder) return undefined
    const listing = listings.get(folder.name) ?? list(folder.name)
    const wanted = posix.basename(path)
    const alike = listing.get(folded(wanted)) ?? []
    // Git and the disk may spell an accent differently, which is no rename.
    const same = alike.find(({ name }) => name.normalize() === wanted.normalize())
    const found = same ? { ...same, name: wanted } : alike.find(() => existsSync(join(top, path)))
    return found && { ...found, name: posix.join(folder.name, found.name) }
  }

  function list(folder: string): Map<string, Name[]> {
    const entries = readdirSync(join(top, folder), { withFileTypes: true })
    const names = entries.map((entry) => ({ name: entry.name, isFolder: entry.isDirectory() }))
    const listing = Map.groupBy(names, ({ name }) => folded(name))
    listings.set(folder, listing)
    return listing
  }

  return (path) => find(path)?.name
}

/** The index's paths that the disk spells otherwise, with that spelling. */
export async function respelledFiles(top: string, options?: GitOptions): Promise<[inIndex: string, onDisk: string][]> {
  if (!existsSync(join(top, ".GIT"))) return []
  const spellingOf = spellingsIn(top)
  const files = await gitList(top, ["ls-files", "-z"], options)
  // Two tracked names that differ only in case share one file.
  const tracked = new Set(files)
  return files.flatMap((path) => {
    const onDisk = spellingOf(path)
    return onDisk && !tracked.has(onDisk) ? [[path, onDisk]] : []
  })
}

/** Stages the renames that changed only the case of a name. */
export async function stageRespelled(top: string, options?: GitOptions): Promise<void> {
  const renames = await respelledFiles(top, options)
  if (renames.length === 0) return
  const update = (action: string, side: 0 | 1): Promise<string> =>
    git(top, ["-c", "core.ignorecase=false", "update-index", action, "-z", "--stdin"], {
      ...options,
      ...pathInput(renames.map((rename) => rename[side])),
    })
  await update("--force-remove", 0)
  await update("--add", 1)
}
