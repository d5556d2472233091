// Makes some of a workspace's untracked paths a copy of the checkout's. Only what differs on either side is written.
import { sep } from "node:path"
import { isInside } from "../../base/paths.ts"
import type { Choice } from "./choice.ts"
import { copier, type Original } from "./copy.ts"
import { relativePath } from "./files.ts"
import { manifestEntry, readManifest, writeManifest } from "./manifest.ts"
import { destinationOf, type Move } from "./moves.ts"
import type { Place } from "./place.ts"
import { measure } from "./survey.ts"
import { sweep } from "./sweep.ts"

/** Plain data, so that a thread can take it. Paths are absolute, but for those in `tracked`. */
export type Order = {
  place: Place
  choices: Choice[]
  /** No part above this is copied. */
  maxBytes: number
  moves: Move[]
  /** All that lies in these is removed, unless it is a true copy or `spared`. */
  roots: string[]
  spared: string[]
  tracked: Set<string>
  manifestFile: string
  /** Whoever sets its first item ends the copy. */
  stop: Int32Array
}

/** Gives the paths of the parts that were too large. */
export async function mirror(order: Order): Promise<string[]> {
  const { place, roots, spared, tracked, manifestFile, stop } = order
  const { plan, tooLarge } = await planFor(order)
  const lacking = tooLarge.map((path) => destinationOf(place, path))
  const moves = order.moves.filter(({ to }) => !lacking.some((folder) => isInside(folder, to)))
  const manifest = await sweep(roots, { spared, plan, manifest: await readManifest(manifestFile, moves) })

  const copy = copier(moves)
  const isTaken = (path: string, { stats }: Original): boolean =>
    spared.some((folder) => (path + sep).startsWith(folder + sep)) ||
    (!stats.isDirectory() && tracked.has(relativePath(place.directory, path)))
  let hasCopied = false
  for (const [path, original] of plan) {
    if (Atomics.load(stop, 0)) break
    const signature = manifest.has(path) || isTaken(path, original) ? undefined : copy(path, original)
    if (signature) manifest.set(path, manifestEntry(original, signature))
    hasCopied ||= Boolean(signature)
  }
  if (hasCopied) await writeManifest(manifestFile, moves, manifest)
  return tooLarge
}

/** The originals by the path of their copies, folders before what they hold. */
async function planFor({
  place,
  choices,
  maxBytes,
}: Order): Promise<{ plan: Map<string, Original>; tooLarge: string[] }> {
  const plan = new Map<string, Original>()
  const tooLarge: string[] = []
  for (const choice of choices) {
    const stock = await measure(place.checkout, choice, { bytes: maxBytes })
    if (!stock) tooLarge.push(choice.path)
    const part = { from: choice.source, to: destinationOf(place, choice.path) }
    for (const [source, stats] of stock?.entries ?? []) {
      const path = part.to + source.slice(part.from.length)
      if (!plan.has(path)) plan.set(path, { source, stats, kind: choice.kind, part })
    }
  }
  return { plan, tooLarge }
}
