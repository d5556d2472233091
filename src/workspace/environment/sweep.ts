import { chmodSync } from "node:fs"
import { join, resolve } from "node:path"
import { removeTree } from "../../base/folders.ts"
import { folderOf, foldersUp, isCovered } from "../paths.ts"
import { folderMode } from "./copy.ts"
import { signatureOf, walk } from "./files.ts"
import { type Manifest, manifestEntry } from "./manifest.ts"
import { outsideEnvironment } from "./moves.ts"
import type { Place } from "./place.ts"
import type { Plan } from "./plan.ts"

type Keep = { spare: string[]; plan: Plan; manifest: Manifest }

/** Removes all that is untracked but for what is spared or still a true copy, and gives what stays. */
export async function sweep(place: Place, untracked: string[], { spare, plan, manifest }: Keep): Promise<Manifest> {
  const spared = new Set(spare.map((path) => resolve(place.directory, path)))
  const parts = new Set([...plan.values()].map(({ part }) => part.to))
  const onTheWay = new Set([...spared, ...parts].map(folderOf).flatMap(foldersUp))
  const roots = untracked.map((path) => join(place.directory, path)).filter((path) => !isCovered(path, spared))
  const kept: Manifest = {}
  const unwanted: string[] = []
  await walk([...roots, outsideEnvironment(place)], (path, stats) => {
    if (spared.has(path)) return "pass"
    const original = plan.get(path)
    if (stats.isDirectory() && (original?.stats.isDirectory() || onTheWay.has(path))) {
      const mode = folderMode(original?.stats ?? stats)
      if ((stats.mode & 0o777) !== mode) chmodSync(path, mode)
      kept[path] = "folder"
      return "enter"
    }
    const entry = original && manifestEntry(original, signatureOf(stats))
    if (entry && entry === manifest[path]) kept[path] = entry
    else unwanted.push(path)
    return "pass"
  })
  for (const path of unwanted) await removeTree(path)
  return kept
}
