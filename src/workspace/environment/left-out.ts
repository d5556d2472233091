// Which of the copies in a workspace git must not take for a child's work.
import { basename, join, posix } from "node:path"
import { ignoredAmong } from "../../git/untracked.ts"
import { below, holds } from "../paths.ts"
import { namesIn, statsOf } from "./files.ts"
import type { Place } from "./place.ts"
import type { Part } from "./survey.ts"

/** Only an install writes in these, even where the project forgot to ignore them. */
const INSTALLED = ["node_modules", ".pnp", "cache", "unplugged"]

/**
 * `leaveOut` is never committed. `unignored` is build output that only an uncommitted rule of the user's ignores: a
 * child may mean to track a build folder, but never a copy of the user's packages or secrets.
 */
export async function sortCopies(place: Place, parts: Part[]): Promise<{ leaveOut: string[]; unignored: string[] }> {
  const { checkout, directory, repositories } = place
  const pathsOf = (...kinds: Part["kind"][]): string[] =>
    parts.flatMap(({ kind, path }) => (kinds.includes(kind) ? [path] : []))
  const [narrowed, unignored] = await Promise.all([
    narrow(checkout, repositories, pathsOf("packages", "included")),
    notIgnored(directory, repositories, pathsOf("build")),
  ])
  return { leaveOut: [...narrowed, ...pathsOf("python", "skill")], unignored }
}

/** A folder that git does not ignore stands for just what is in it now: `.yarn` may yet get a patch. */
async function narrow(checkout: string, repositories: string[], paths: string[]): Promise<string[]> {
  const folders = paths.filter(
    (path) => statsOf(join(checkout, path))?.isDirectory() && !INSTALLED.includes(basename(path)),
  )
  const open = await notIgnored(checkout, repositories, folders)
  if (open.length === 0) return paths
  const inside = open.flatMap((folder) => namesIn(join(checkout, folder)).map((name) => `${folder}/${name}`))
  return [...paths.filter((path) => !open.includes(path)), ...(await narrow(checkout, repositories, inside))]
}

async function notIgnored(top: string, repositories: string[], paths: string[]): Promise<string[]> {
  const ignored = new Set<string>()
  const ownerOf = (path: string): string => repositories.findLast((repository) => holds(repository, path)) ?? ""
  for (const [repository, own] of Map.groupBy(paths, ownerOf)) {
    const found = await ignoredAmong(join(top, repository), below(repository, own))
    for (const path of found) ignored.add(posix.join(repository, path))
  }
  return paths.filter((path) => !ignored.has(path))
}
