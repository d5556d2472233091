import { existsSync } from "node:fs"
import { dirname, join, relative } from "node:path"
import { isInside, realPathOf } from "../base/paths.ts"
import { absolutePath, namedPaths } from "./confinement/named-paths.ts"

/** A child's tool call. `directory` is its session's folder, and `workdir` the one that the call asks to run in. */
type Use = { command?: string; workdir?: string; reads: string[]; writes: string[]; directory: string }

/**
 * `workspace` is the workspace's top folder. It and `allowed` are open even where they lie in a forbidden folder, or
 * in one of the real paths that are `readOnly`.
 */
type Bounds = { workspace: string; allowed: string[]; forbidden: string[]; readOnly?: string[] }

/**
 * The first path that a call names in a forbidden folder, with symlinks resolved. The sandbox does not cover the file
 * tools or reads, and some systems have none. A path that a program computes is not seen here.
 */
export async function strayPath(use: Use, bounds: Bounds): Promise<string | undefined> {
  const start = absolutePath(use.workdir ?? ".", use.directory)
  const writes = await realPaths(use.writes.map((path) => absolutePath(path, use.directory)))
  const reads = use.reads.map((path) => absolutePath(path, use.directory))
  const [workspace, allowed, forbidden, certain, mentioned] = await Promise.all([
    realPathOf(bounds.workspace),
    realPaths(bounds.allowed),
    realPaths(bounds.forbidden),
    realPaths([start, ...writes]),
    realPaths([...reads, ...namedPaths(use.command ?? "", start)]),
  ])
  const closedBy = (path: string, folders = forbidden): string[] =>
    [workspace, ...allowed].some((open) => isInside(open, path))
      ? []
      : folders.filter((folder) => isInside(folder, path))
  return (
    writes.find((path) => closedBy(path, bounds.readOnly).length > 0) ??
    certain.find((path) => closedBy(path).length > 0) ??
    mentioned.find((path) => closedBy(path).some((folder) => reachesInto(folder, path, workspace)))
  )
}

function realPaths(paths: string[]): Promise<string[]> {
  return Promise.all([...new Set(paths)].map(realPathOf))
}

/** Ordinary commands are full of words that fall in a folder around the workspace, so there a mention is not enough. */
function reachesInto(folder: string, path: string, workspace: string): boolean {
  if (!isInside(folder, workspace)) return true
  // A home folder under git holds the user's tools too. The project's files are those that the workspace also has.
  if (existsSync(join(folder, ".git"))) return existsSync(join(workspace, relative(folder, path)))
  // The `../util` of an import falls in the pool, but in none of its workspaces.
  return !isInside(existingPart(path), workspace)
}

function existingPart(path: string): string {
  return existsSync(path) ? path : existingPart(dirname(path))
}
