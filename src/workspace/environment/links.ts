import { existsSync, readlinkSync } from "node:fs"
import { symlink, unlink } from "node:fs/promises"
import { basename, dirname, join, resolve } from "node:path"
import { isInside, realPathOf } from "../../base/paths.ts"
import { addToPlan, copyAll, type Plan } from "./copy.ts"
import { relativePath, walk } from "./files.ts"
import { type Move, movePath } from "./moves.ts"
import { BUILD, DEPENDENCIES, OUTPUT } from "./names.ts"
import type { Place } from "./place.ts"
import { measure } from "./survey.ts"

/** `target` is as the link spells it, made absolute. */
export type Link = { path: string; target: string }

type Surroundings = { moves: Move[]; tracked: Set<string>; maxBytes: number }

export async function linksLeaving(place: Place, untracked: string[], spare: string[]): Promise<Link[]> {
  const spared = spare.map((path) => resolve(place.directory, path))
  const links: Link[] = []
  await walk(
    untracked.map((path) => join(place.directory, path)),
    (path, stats) => {
      if (stats.isSymbolicLink() && !spared.some((folder) => isInside(folder, path))) {
        const target = resolve(dirname(path), readlinkSync(path))
        const isOwn = isInside(place.directory, target) || isInside(place.state, target)
        if (!isOwn) links.push({ path, target })
      }
      return "enter"
    },
  )
  return links
}

/** Replaces a link that leads to the user's files. Gives false when they were too large to copy. */
export async function cutLink(place: Place, link: Link, { moves, tracked, maxBytes }: Surroundings): Promise<boolean> {
  const { path, target } = link
  const source = existsSync(path) ? await realPathOf(path) : undefined
  const relative = relativePath(place.directory, path)
  const ending = source && movePath(moves, source)
  const counterpart = target === join(place.checkout, relative) ? path : (movePath(moves, target) ?? ending)
  if (!counterpart) return true
  await unlink(path)
  // Given a folder that is already there, `ln -s` puts the link inside it.
  if (!source || join(counterpart, basename(target)) === path) return true

  // A package that is the project's own must be the workspace's sources, not a copy of the user's.
  const isPackage = relative.split("/").some((name) => DEPENDENCIES.test(name) && name !== basename(path))
  if (ending && (ending === place.directory || (isPackage && tracked.has(relativePath(place.directory, ending))))) {
    await symlink(ending, path, "junction")
    return true
  }
  const stock = await measure(place.checkout, { path: relative, kind: "included", source }, maxBytes)
  if (!stock) return false
  const plan: Plan = new Map()
  const isBuilt = BUILD.test(basename(source)) || OUTPUT.test(basename(source))
  addToPlan(plan, isBuilt ? { ...stock, kind: "build" } : stock, path)
  await copyAll(plan, [{ from: source, to: path }, ...moves])
  return true
}
