// Which of the files that git does not track belong to a snapshot of the working tree.
import { lstat } from "node:fs/promises"
import { join } from "node:path"
import { commitOf, type GitOptions, gitList, pathInput, tryGit } from "./git.ts"

export const MAX_UNTRACKED_MB = { file: 10, all: 200 }

const PYTHON_ENVIRONMENT = /^(.+\/)(pyvenv\.cfg|conda-meta\/history)$/

/** What is installed is never work, even in a project that forgot to ignore it. Of too much, the largest files stay out. */
export async function untrackedWork(
  checkout: string,
  options: GitOptions,
): Promise<{ work: string[]; large: string[] }> {
  const args = ["ls-files", "-z", "--others", "--exclude-standard", "--exclude=node_modules/"]
  const found = await gitList(checkout, args, options)
  const environments = found.flatMap((path) => PYTHON_ENVIRONMENT.exec(path)?.[1] ?? [])
  const sized = await Promise.all(
    found
      .filter((path) => !environments.some((folder) => path.startsWith(folder)))
      .map(async (path) => ({
        path,
        mb: ((await lstat(join(checkout, path)).catch(() => undefined))?.size ?? 0) / 2 ** 20,
      })),
  )
  const sorted = { work: [] as string[], large: [] as string[] }
  let total = 0
  for (const { path, mb } of sized.sort((a, b) => a.mb - b.mb)) {
    total += mb
    if (mb > MAX_UNTRACKED_MB.file || total > MAX_UNTRACKED_MB.all) sorted.large.push(path)
    // A nested repository ends in a slash, and git can record only one that has a commit.
    else if (!path.endsWith("/") || (await commitOf(join(checkout, path), "HEAD")))
      sorted.work.push(path.replace(/\/$/, ""))
  }
  return sorted
}

/** A tracked file is never among them. A folder may be given with a slash at its end, and comes back without. */
export async function ignoredAmong(checkout: string, paths: string[], env?: GitOptions["env"]): Promise<string[]> {
  if (paths.length === 0) return []
  // With the dot, a name that starts with a colon is not read as a pattern.
  const input = pathInput(paths.map((path) => `./${path}`))
  const { stdout } = await tryGit(checkout, ["check-ignore", "-z", "--stdin"], { ...input, env })
  return stdout.split("\0").flatMap((path) => path.slice(2).replace(/\/$/, "") || [])
}
