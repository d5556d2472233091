import { resolve } from "node:path"

const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.+)$/gm

/** The absolute paths that a call of one of the hosts' file tools reads or changes. `tool` is OpenCode 1's name. */
export function toolPaths(
  tool: string,
  input: Record<string, unknown>,
  directory: string,
): { reads: string[]; writes: string[] } {
  const named = input.filePath ?? input.path
  const paths = typeof named === "string" ? [resolve(directory, named)] : []
  if (tool === "read") return { reads: paths, writes: [] }
  if (tool === "write" || tool === "edit") return { reads: [], writes: paths }
  if (tool !== "apply_patch" || typeof input.patchText !== "string") return { reads: [], writes: [] }
  const patched = [...input.patchText.matchAll(PATCHED_FILE)].map(([, path = ""]) => resolve(directory, path.trim()))
  return { reads: [], writes: [...new Set(patched)] }
}
