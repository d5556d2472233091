// What a workspace's commands may not write, and what stays open within that. All paths are real.
import { existsSync } from "node:fs"
import { readdir, realpath } from "node:fs/promises"
import { homedir, tmpdir } from "node:os"
import { join } from "node:path"
import { isInside, ownFolders, realPathOf } from "../../base/paths.ts"
import type { Project } from "../../base/project.ts"
import { worktreesOf } from "../../git/branches.ts"
import { git } from "../../git/git.ts"
import type { Lease } from "../leases.ts"

/** `checkouts` are the repository and all its worktrees. `others` are what the checkout links to, and our own data. */
export type Bounds = { checkouts: string[]; others: string[] }

/** The search for links that git does not track goes level by level, and ends with the one that passes this many folders. */
const MAX_FOLDERS = 20_000

/** Links into these are a tool's own, as Bazel's, Nix's, pnpm's and a Python environment's are. It must write there. */
const TOOLS_OWN =
  /^\/(dev|proc|sys|nix|bin|usr\/(?!local\/src|src)\w+)(\/|$)|\/(\.cache|Caches|pnpm\/store|\.bun|_bazel_\w+)\/|\/bin\/(python|pypy)[\d.]*$/

export async function boundsOf({ root, checkout = root, repository }: Project): Promise<Bounds> {
  const [worktrees, linked] = await Promise.all([worktreesOf(checkout), linkedFrom(checkout)])
  const real = (paths: string[]): Promise<string[]> => Promise.all(paths.filter(existsSync).map(realPathOf))
  return {
    checkouts: await real([checkout, repository, ...worktrees]),
    others: [...linked, ...(await real(ownFolders()))],
  }
}

/** The workspace, and the folders in its state but for hidden ones. The files there are ours alone. */
export async function openFolders({ directory, state }: Pick<Lease, "directory" | "state">): Promise<string[]> {
  const entries = await readdir(state, { withFileTypes: true })
  const folders = entries.filter((entry) => entry.isDirectory() && !entry.name.startsWith("."))
  return [directory, ...folders.map(({ name }) => join(state, name))]
}

async function linkedFrom(checkout: string): Promise<string[]> {
  const needed = await Promise.all([homedir(), tmpdir()].map(realPathOf))
  // Most of a home folder under git is no part of the project.
  if (needed.some((folder) => isInside(checkout, folder))) return []
  const links = (await Promise.all([trackedLinksIn(checkout), linksIn(checkout)])).flat()
  const targets = await Promise.all(links.map((link) => realpath(link).catch(() => checkout)))
  return [...new Set(targets)].filter(
    (path) => !isInside(checkout, path) && !TOOLS_OWN.test(path) && !needed.some((folder) => isInside(path, folder)),
  )
}

/** Every workspace has these, however deep they lie. */
async function trackedLinksIn(checkout: string): Promise<string[]> {
  const entries = (await git(checkout, ["ls-files", "-z", "--stage"])).matchAll(/(?:^|\0)120000 [^\t]+\t([^\0]+)/g)
  return Array.from(entries, ([, path = ""]) => join(checkout, path))
}

async function linksIn(top: string): Promise<string[]> {
  const links: string[] = []
  for (let [level, count] = [[top], 0]; level.length > 0 && count < MAX_FOLDERS; ) {
    const folders = level
    count += folders.length
    level = []
    const read = async (folder: string): Promise<void> => {
      for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
        if (entry.isSymbolicLink()) links.push(join(folder, entry.name))
        else if (entry.isDirectory() && entry.name !== ".git") level.push(join(folder, entry.name))
      }
    }
    await Promise.all(folders.map(read))
  }
  return links
}
