import { existsSync } from "node:fs"
import { lstat, stat } from "node:fs/promises"
import type { Marker } from "./types.ts"

export async function matches({ path, pattern }: Marker): Promise<string[]> {
  if (!existsSync(path)) return []
  if (!pattern || !(await stat(path)).isDirectory()) return [path]
  return Array.fromAsync(new Bun.Glob(pattern).scan({ cwd: path, absolute: true, dot: true, onlyFiles: false }))
}

/** Changes when the user installs or builds again. */
export async function signatureOf(markers: Marker[]): Promise<string> {
  const paths = (await Promise.all(markers.map(matches))).flat().sort()
  // The user's install may be removing files at this moment.
  const times = await Promise.all(paths.map((path) => lstat(path).then(({ mtimeMs }) => mtimeMs, String)))
  return digest([paths, times])
}

export function digest(value: unknown): string {
  return Bun.hash(JSON.stringify(value)).toString(36)
}
