import { chmodSync } from "node:fs"
import { removeTree } from "../../base/folders.ts"
import { folderOf, foldersUp, isCovered } from "../paths.ts"
import { folderMode, type Original } from "./copy.ts"
import { signatureOf, walk } from "./files.ts"
import { type Manifest, manifestEntry } from "./manifest.ts"

type Keep = { spared: string[]; plan: Map<string, Original>; manifest: Manifest }

/** Removes all that lies in `roots` but for what is spared or still a true copy, and gives what stays. */
export async function sweep(roots: string[], { plan, manifest, ...keep }: Keep): Promise<Manifest> {
  const spared = new Set(keep.spared)
  const parts = new Set(plan.values().map(({ part }) => part.to))
  const onTheWay = new Set([...spared, ...parts].map(folderOf).flatMap(foldersUp))
  const kept: Manifest = new Map()
  const unwanted: string[] = []
  await walk(
    roots.filter((path) => !isCovered(path, spared)),
    (path, stats) => {
      if (spared.has(path)) return "pass"
      const original = plan.get(path)
      if (stats.isDirectory() && (original?.stats.isDirectory() || onTheWay.has(path))) {
        const mode = folderMode(original?.stats ?? stats)
        if ((stats.mode & 0o777) !== mode) chmodSync(path, mode)
        kept.set(path, "folder")
        return "enter"
      }
      const entry = original && manifestEntry(original, signatureOf(stats))
      if (entry && entry === manifest.get(path)) kept.set(path, entry)
      else unwanted.push(path)
      return "pass"
    },
  )
  for (const path of unwanted) await removeTree(path)
  return kept
}
