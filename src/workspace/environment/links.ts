import { readlinkSync } from "node:fs"
import { dirname, join, resolve } from "node:path"
import { isInside } from "../../base/paths.ts"
import { chooseParts } from "./choice.ts"
import { relativePath, walk } from "./files.ts"
import { listContents } from "./listing.ts"
import { movePath, movesFor } from "./moves.ts"
import type { Place } from "./place.ts"

/** The untracked links in a workspace through which a child would write the user's own files, except those in `spare`. */
export async function linksToCheckout(place: Place, spare: string[]): Promise<string[]> {
  const { checkout, directory, state, repositories } = place
  const { tracked, untracked } = await listContents(directory, repositories)
  const moves = await movesFor(place, (await chooseParts(checkout, repositories)).choices, tracked)
  const links: string[] = []
  await walk(
    untracked.map((path) => join(directory, path)),
    (path, stats) => {
      if (!stats.isSymbolicLink() || spare.some((name) => isInside(resolve(directory, name), path))) return "enter"
      const [name, target] = [relativePath(directory, path), resolve(dirname(path), readlinkSync(path))]
      const isOwn = isInside(directory, target) || isInside(state, target)
      if (!isOwn && (target === join(checkout, name) || movePath(moves, target))) links.push(name)
      return "enter"
    },
  )
  return links.sort()
}
