// What git says lies in a tree of repositories. Paths are relative to its top, with "/".
import { existsSync } from "node:fs"
import { join, posix } from "node:path"
import { gitList } from "../../git/git.ts"
import { folderOf, foldersUp, topmost } from "../paths.ts"
import { namesIn, statsOf } from "./files.ts"

export type Contents = {
  /** Tracked files, and the folders that hold them. */
  tracked: Set<string>
  /** The topmost paths that hold nothing tracked, ignored or not. */
  untracked: string[]
}

/** The topmost ignored paths. `patterns` count as ignored too. */
export function listIgnored(top: string, repositories: string[], patterns: string[] = []): Promise<string[]> {
  return listMatches(top, repositories, ["--exclude-standard", ...patterns.map((pattern) => `--exclude=${pattern}`)])
}

/** The topmost untracked paths that a repository's `.worktreeinclude` matches. */
export function listIncluded(top: string, repositories: string[]): Promise<string[]> {
  const listing = repositories.filter((repository) => existsSync(join(top, repository, ".worktreeinclude")))
  return listMatches(top, listing, ["--exclude-from=.worktreeinclude"])
}

export async function listContents(top: string, repositories: string[]): Promise<Contents> {
  const tracked = new Set<string>()
  const untracked: string[] = []
  const folders = new Set<string>()
  for (const { prefix, lines } of await listFiles(top, repositories, ["-t", "--stage"])) {
    for (const line of lines) {
      if (line.startsWith("? ")) {
        untracked.push(prefix + line.slice(2).replace(/\/$/, ""))
        continue
      }
      const path = prefix + line.slice(line.indexOf("\t") + 1)
      tracked.add(path)
      folders.add(folderOf(path))
      // Git does not look into a submodule that is not initialised.
      if (line.startsWith("160000", 2) && !repositories.includes(path)) {
        for (const name of namesIn(join(top, path))) untracked.push(`${path}/${name}`)
      }
    }
  }
  // Nor does it list a repository that was started in a tracked folder.
  for (const folder of new Set([...folders].flatMap(foldersUp))) {
    tracked.add(folder)
    const dotGit = posix.join(folder, ".git")
    if (!repositories.includes(folder) && statsOf(join(top, dotGit))) untracked.push(dotGit)
  }
  const holdsRepository = new Set(repositories.flatMap(foldersUp))
  return { tracked, untracked: untracked.filter((path) => !holdsRepository.has(path)) }
}

async function listMatches(top: string, repositories: string[], rules: string[]): Promise<string[]> {
  const listings = await listFiles(top, repositories, ["--ignored", ...rules])
  return topmost(listings.flatMap(({ prefix, lines }) => lines.map((line) => prefix + line.replace(/\/$/, ""))))
}

function listFiles(
  top: string,
  repositories: string[],
  args: string[],
): Promise<{ prefix: string; lines: string[] }[]> {
  return Promise.all(
    repositories.map(async (repository) => ({
      prefix: repository && `${repository}/`,
      lines: await gitList(join(top, repository), ["ls-files", "-z", "--others", "--directory", ...args]),
    })),
  )
}
