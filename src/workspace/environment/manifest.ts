// What the last furnishing copied. An entry vouches only for the very files that it describes, so a manifest that is
// stale, as after a kill, or missing or broken, costs time and nothing else.
import { join } from "node:path"
import { signatureOf } from "./files.ts"
import type { Move } from "./moves.ts"
import type { Original } from "./plan.ts"

/** Raise it when copies are made differently. */
const VERSION = 2

/** Entries by the path of the copy. */
export type Manifest = Record<string, string>

/** `copy` is the signature of the copy. */
export function manifestEntry(original: Original, copy: string): string {
  return `${signatureOf(original.stats)} ${copy}${original.kind === "build" ? " built" : ""}`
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
