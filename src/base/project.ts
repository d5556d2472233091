import { existsSync, readFileSync, realpathSync, statSync } from "node:fs"
import { dirname, join, resolve } from "node:path"

export type Project = {
  /** The folder the user opened. An instance that serves a task's workspace has the user's project, not the workspace. */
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
  // A host starts an instance wherever a session once lived, even if that folder has been emptied or removed.
  const directory = existsSync(opened) ? realpathSync(opened) : resolve(opened)
  const checkout = nearest(directory, (folder) => isCheckout(folder) || existsSync(projectPointer(folder)))
  if (!checkout) return { directory, root: directory, repository: directory }
  if (existsSync(projectPointer(checkout))) return JSON.parse(readFileSync(projectPointer(checkout), "utf8"))
  let root = directory
  while (root !== checkout && !existsSync(join(root, ".opencode"))) root = dirname(root)
  return { directory, root, checkout, repository: commonDirectory(checkout) }
}

/** False when the user told OpenCode to take no config or instructions from projects. OpenCode 2 has a second name for it. */
export function readsProjectConfig(): boolean {
  const { OPENCODE_CONFIG_PROJECT_DISABLE, OPENCODE_DISABLE_PROJECT_CONFIG } = process.env
  return ![OPENCODE_CONFIG_PROJECT_DISABLE, OPENCODE_DISABLE_PROJECT_CONFIG].some((flag = "") =>
    /^(1|true)$/i.test(flag),
  )
}

/** The top of the git checkout that holds this real folder. For a task's workspace, that is the workspace. */
export function checkoutOf(folder: string): string | undefined {
  return nearest(folder, isCheckout)
}

/** A file beside a task's workspace that names the user's project, for the host instance that starts there. */
export function projectPointer(workspace: string): string {
  return `${workspace}.ultra-project.json`
}

export function isInWorkspace(folder: string): boolean {
  return workspaceHolding(folder) !== undefined
}

export function workspaceHolding(folder: string): string | undefined {
  return nearest(folder, (each) => existsSync(projectPointer(each)))
}

function nearest(folder: string, isWanted: (folder: string) => boolean): string | undefined {
  if (isWanted(folder)) return folder
  return dirname(folder) === folder ? undefined : nearest(dirname(folder), isWanted)
}

function isCheckout(folder: string): boolean {
  return existsSync(join(folder, ".git"))
}

function commonDirectory(checkout: string): string {
  const dotGit = join(checkout, ".git")
  if (statSync(dotGit).isDirectory()) return dotGit
  const own = resolve(checkout, readFileSync(dotGit, "utf8").replace("gitdir:", "").trim())
  const pointer = join(own, "commondir")
  return existsSync(pointer) ? resolve(own, readFileSync(pointer, "utf8").trim()) : own
}
