// What was last copied. An entry vouches only for the very files that it describes, so a manifest that is stale, as
// after a kill, or missing or broken, costs time and nothing else.
import type { Original } from "./copy.ts"
import { signatureOf } from "./files.ts"
import type { Move } from "./moves.ts"

/** Raise it when copies are made differently. */
const VERSION = 3

/** Entries by the path of the copy. */
export type Manifest = Map<string, string>

/** `copy` is the signature of the copy. */
export function manifestEntry(original: Original, copy: string): string {
  return `${signatureOf(original.stats)} ${copy}${original.kind === "build" ? " built" : ""}`
}

export async function readManifest(file: string, moves: Move[]): Promise<Manifest> {
  const stored = await Bun.file(file)
    .json()
    .catch(() => undefined)
  return new Map(stored?.version === VERSION && Bun.deepEquals(stored.moves, moves) ? stored.files : [])
}

export async function writeManifest(file: string, moves: Move[], manifest: Manifest): Promise<void> {
  await Bun.write(file, JSON.stringify({ version: VERSION, moves, files: [...manifest] }))
}
