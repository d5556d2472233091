import { resolve, sep } from "node:path"
import { git } from "../../git/git.ts"
import type { Choice } from "./choice.ts"
import { addToPlan, copyAll, type Original, type Plan } from "./copy.ts"
import { relativePath, walk } from "./files.ts"
import { listContents } from "./listing.ts"
import { manifestEntry, readManifest, writeManifest } from "./manifest.ts"
import { destinationOf, movesFor } from "./moves.ts"
import type { Place } from "./place.ts"
import { type Survey, takeStock } from "./survey.ts"
import { sweep } from "./sweep.ts"
import { variablesFor } from "./variables.ts"

/** `variables` are laid over `process.env` for checks and the child's shell. */
export type Environment = Survey & { variables: Record<string, string> }

/** No part above `maxBytes` is copied. The paths in `spare`, relative to the workspace, are left alone. */
type Furnishing = { maxBytes: number; spare: string[]; skills?: Choice[]; signal?: AbortSignal }

/**
 * Makes all that is untracked in a freshly reset workspace a copy of what the checkout has installed and built. Only
 * what differs on either side is copied.
 */
export async function furnish(place: Place, options: Furnishing): Promise<Environment> {
  const { maxBytes, spare, skills, signal } = options
  signal?.throwIfAborted()
  const [{ survey, stocks }, { tracked, untracked }] = await Promise.all([
    takeStock(place.checkout, place.repositories, maxBytes, skills),
    listContents(place.directory, place.repositories),
  ])
  // A name that is not UTF-8 cannot be spelled here, so only git can remove that file.
  if (untracked.some((path) => path.includes("\uFFFD"))) await git(place.directory, ["clean", "-ffdxq"])
  const plan: Plan = new Map()
  for (const stock of stocks) addToPlan(plan, stock, destinationOf(place, stock.path))
  const moves = await movesFor(place, stocks, tracked)
  const manifest = await sweep(place, untracked, { spare, plan, manifest: await readManifest(place.state, moves) })

  const spared = spare.map((path) => resolve(place.directory, path) + sep)
  const isMissing = ([path, { stats }]: [string, Original]): boolean =>
    !manifest[path] &&
    !spared.some((folder) => (path + sep).startsWith(folder)) &&
    (stats.isDirectory() || !tracked.has(relativePath(place.directory, path)))
  const copied = await copyAll(new Map(plan.entries().filter(isMissing)), moves, signal)
  await walk(copied, (path, stats) => {
    manifest[path] = manifestEntry(plan.get(path) as Original, stats)
    return "pass"
  })
  if (copied.length > 0) await writeManifest(place.state, moves, manifest)
  return { ...survey, variables: await variablesFor(place, stocks, tracked) }
}
