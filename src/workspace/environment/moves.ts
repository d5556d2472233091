// Where the user's paths have their counterparts in a workspace.
import { delimiter, isAbsolute, join, sep } from "node:path"
import { isInside } from "../../base/paths.ts"
import type { Choice } from "./choice.ts"
import { foldersAbove, realPathOf } from "./files.ts"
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
export function movesFor(place: Place, parts: Choice[], tracked: Iterable<string> = []): Move[] {
  const { checkout, directory, state } = place
  const moving = holdsHome(checkout)
    ? [...parts.map(({ path }) => path), ...[...tracked].filter((path) => /^[^./][^/]*$/.test(path))]
    : [""]
  const inside = moving
    .filter((path) => !isAbsolute(path))
    .map((path) => ({ from: join(checkout, path), to: join(directory, path) }))
  const elsewhere = parts
    .filter(({ source }) => !isInside(checkout, source))
    .map(({ source, path }) => ({ from: source, to: destinationOf(place, path) }))
  const staying = [directory, state].filter((path) => isInside(checkout, path)).map((to) => ({ from: to, to }))
  const moves = [...inside, ...elsewhere, ...staying]
  return [...moves, ...otherSpellings(moves)].sort((a, b) => b.from.length - a.from.length)
}

export function movePath(moves: Move[], path: string): string | undefined {
  const move = moves.find(({ from }) => path === from || path.startsWith(from + sep))
  return move && move.to + path.slice(move.from.length)
}

/** Installers write a path as the user's shell spelled it, which may be through a link. */
function otherSpellings(moves: Move[]): Move[] {
  const { PWD, VIRTUAL_ENV, PATH, PYTHONPATH, NODE_PATH } = process.env
  const named = [PWD, VIRTUAL_ENV, PATH, PYTHONPATH, NODE_PATH].flatMap((value) => value?.split(delimiter) ?? [])
  const folders = new Set(
    ["/tmp", "/var", ...named].filter(isAbsolute).flatMap((path) => [path, ...foldersAbove(path)]),
  )
  const spellings = new Map<string, string>()
  for (const folder of folders) {
    const real = realPathOf(folder)
    for (const { from, to } of moves) {
      if (real && real !== folder && isInside(real, from)) spellings.set(join(folder, from.slice(real.length), "."), to)
    }
  }
  return [...spellings].map(([from, to]) => ({ from, to })).filter(({ from }) => !movePath(moves, from))
}
