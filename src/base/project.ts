import { existsSync, readFileSync, realpathSync, statSync } from "node:fs"
import { dirname, join, resolve } from "node:path"

export type Project = {
  /** The folder the user opened. An instance that serves a task's worktree has the user's project, not the worktree. */
  directory: string
  /** Where `.opencode/` is or would be: the nearest folder in the checkout that has one, else the checkout's top. */
  root: string
  /** The top of the git checkout, if there is one. */
  checkout?: string
  /** What all worktrees of a repository have in common: git's common directory, or `root` outside git. */
  repository: string
}

/** Reads git's own pointer files instead of running git, because this is on the host's start-up path. */
export function findProject(opened: string): Project {
  const directory = realpathSync(opened)
  const checkout = checkoutOf(directory)
  if (!checkout) return { directory, root: directory, repository: directory }
  if (existsSync(projectPointer(checkout))) return JSON.parse(readFileSync(projectPointer(checkout), "utf8"))
  let root = directory
  while (root !== checkout && !existsSync(join(root, ".opencode"))) root = dirname(root)
  return { directory, root, checkout, repository: commonDirectory(checkout) }
}

/** The top of the git checkout that holds this real folder. For a task's worktree, that is the worktree. */
export function checkoutOf(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder
  return dirname(folder) === folder ? undefined : checkoutOf(dirname(folder))
}

/** A file beside a task's worktree that names the user's project, for the host instance that starts there. */
export function projectPointer(worktree: string): string {
  return `${worktree}.ultra-project.json`
}

function commonDirectory(checkout: string): string {
  const dotGit = join(checkout, ".git")
  if (statSync(dotGit).isDirectory()) return dotGit
  const own = resolve(checkout, readFileSync(dotGit, "utf8").replace("gitdir:", "").trim())
  const pointer = join(own, "commondir")
  return existsSync(pointer) ? resolve(own, readFileSync(pointer, "utf8").trim()) : own
}
