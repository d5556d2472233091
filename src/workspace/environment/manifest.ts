// What the last furnishing copied. An entry vouches only for the very files that it describes, so a manifest that is
// stale, as after a kill, or missing or broken, costs time and nothing else.
import type { Stats } from "node:fs"
import { join } from "node:path"
import type { Original } from "./copy.ts"
import { signatureOf } from "./files.ts"
import type { Move } from "./moves.ts"

/** Raise it when copies are made differently. */
const VERSION = 2

/** Entries by the path of the copy. */
export type Manifest = Record<string, string>

export function manifestEntry(original: Original, copy: Stats): string {
  return `${signatureOf(original.stats)} ${signatureOf(copy)}${original.isBuilt ? " built" : ""}`
}

export async function readManifest(state: string, moves: Move[]): Promise<Manifest> {
  const stored = await fileIn(state)
    .json()
    .catch(() => undefined)
  const fits = stored?.version === VERSION && Bun.deepEquals(stored.moves, moves)
  return (fits && stored.files) || {}
}

export async function writeManifest(state: string, moves: Move[], files: Manifest): Promise<void> {
  await fileIn(state).write(JSON.stringify({ version: VERSION, moves, files }))
}

function fileIn(state: string): Bun.BunFile {
  return Bun.file(join(state, "environment.json"))
}
