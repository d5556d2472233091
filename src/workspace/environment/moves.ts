// Where the user's paths have their counterparts in a workspace.
import { delimiter, isAbsolute, join, sep } from "node:path"
import { isInside, realPathOf } from "../../base/paths.ts"
import { findProject } from "../../base/project.ts"
import { foldersUp } from "../paths.ts"
import type { Choice } from "./choice.ts"
import { holdsHome, type Place } from "./place.ts"

export type Move = { from: string; to: string }

/** The copy of an activated environment that lies outside the checkout. */
export function outsideEnvironment({ state }: Place): string {
  return join(state, "python")
}

export function destinationOf(place: Place, path: string): string {
  return isAbsolute(path) ? outsideEnvironment(place) : join(place.directory, path)
}

/**
 * Longest first, so that the first match is the right one. Of a checkout that holds the home folder, and so the user's
 * tools, only the parts move, and the visible folders at the top of `tracked`.
 */
export async function movesFor(place: Place, parts: Choice[], tracked: Iterable<string> = []): Promise<Move[]> {
  const { checkout, directory, state } = place
  // The checkout of a nested run is a workspace, while the variables still name the user's.
  const original = findProject(checkout).checkout ?? checkout
  const moving = (await holdsHome(original))
    ? [...parts.map(({ path }) => path), ...[...tracked].filter((path) => /^[^./][^/]*$/.test(path))]
    : [""]
  const inside = moving
    .filter((path) => !isAbsolute(path))
    .flatMap((path) =>
      [...new Set([checkout, original])].map((top) => ({ from: join(top, path), to: join(directory, path) })),
    )
  const elsewhere = parts
    .filter(({ source }) => !isInside(checkout, source))
    .map(({ source, path }) => ({ from: source, to: destinationOf(place, path) }))
  const staying = [directory, state].filter((path) => isInside(checkout, path)).map((to) => ({ from: to, to }))
  const moves = [...inside, ...elsewhere, ...staying]
  return [...moves, ...(await otherSpellings(moves))].sort((a, b) => b.from.length - a.from.length)
}

export function movePath(moves: Move[], path: string): string | undefined {
  const move = moves.find(({ from }) => path === from || path.startsWith(from + sep))
  return move && move.to + path.slice(move.from.length)
}

/** Installers write a path as the user's shell spelled it, which may be through a link. */
async function otherSpellings(moves: Move[]): Promise<Move[]> {
  const { PWD, VIRTUAL_ENV, PATH, PYTHONPATH, NODE_PATH } = process.env
  const named = [PWD, VIRTUAL_ENV, PATH, PYTHONPATH, NODE_PATH].flatMap((value) => value?.split(delimiter) ?? [])
  const folders = new Set(["/tmp", "/var", ...named].filter(isAbsolute).flatMap(foldersUp))
  const spellings = new Map<string, string>()
  for (const folder of folders) {
    const real = await realPathOf(folder)
    for (const { from, to } of moves) {
      if (real !== folder && isInside(real, from)) spellings.set(join(folder, from.slice(real.length), "."), to)
    }
  }
  return [...spellings].map(([from, to]) => ({ from, to })).filter(({ from }) => !movePath(moves, from))
}
