import { existsSync } from "node:fs"
import { join } from "node:path"
import { commitOf, committingAs, git, gitList, type Identity, pathInput, tryGit } from "../git/git.ts"
import { widenTo } from "./repository.ts"

/** What OpenCode itself puts into a project's `.opencode/` folder. */
const HOST_FILES = /(^|\/)\.opencode\/(node_modules|package\.json|package-lock\.json|bun\.lock|\.gitignore)(\/|$)/

export type Commit = {
  /** The commit that the work started from. */
  base: string
  message: string
  identity: Identity
  /** Files and folders that stay as `base` has them. */
  leaveOut: string[]
}

/** The files that git neither tracks nor ignores, without the host's. A nested repository ends in a slash. */
export async function newFiles(directory: string, leaveOut: string[] = []): Promise<string[]> {
  const isLeftOut = under(leaveOut)
  const untracked = await gitList(directory, ["ls-files", "-z", "--others", "--exclude-standard"])
  return untracked.filter((file) => !isLeftOut(file) && !HOST_FILES.test(file))
}

/** Commits the files as they are, wherever HEAD is. This also concludes a merge under way. */
export async function commitAll(directory: string, commit: Commit): Promise<void> {
  const { base, message, identity, leaveOut } = commit
  const isLeftOut = under(leaveOut)
  const merging = await commitOf(directory, "MERGE_HEAD")
  const added = await newFiles(directory, leaveOut)
  const hidden = (await hiddenFromGit(directory)).filter((file) => !isLeftOut(file))
  await updateIndex(directory, "--no-skip-worktree", hidden)
  await updateIndex(directory, "--no-assume-unchanged", hidden)
  await widenTo(directory, [...added, ...hidden])
  await git(directory, ["add", "--update", "--sparse"])
  await updateIndex(directory, "--add", added)

  // The child may have used git itself, and staged or committed what must stay out.
  const start = merging || leaveOut.length === 0 ? base : await forkPoint(directory, base)
  const staged = leaveOut.length > 0 ? await stagedSince(directory, start) : []
  await restore(directory, start, staged.filter(isLeftOut))
  if (merging || !(await tryGit(directory, ["diff", "--cached", "--quiet", "--ignore-submodules=dirty"])).ok) {
    const options = { ...committingAs(identity), input: message }
    await git(directory, ["commit", "-q", "--allow-empty", "--cleanup=whitespace", "--file=-"], options)
  }
  if (leaveOut.length > 0 && (await filesInHistory(directory, base)).some(isLeftOut)) await squash(directory, commit)
}

export function stagedSince(directory: string, commit: string, ...filters: string[]): Promise<string[]> {
  return gitList(directory, [
    "diff-index",
    "-z",
    "--cached",
    "--name-only",
    "--ignore-submodules=none",
    ...filters,
    commit,
  ])
}

/** Files on disk whose changes git has been told to overlook: outside a sparse cone, or marked by hand. */
async function hiddenFromGit(directory: string): Promise<string[]> {
  const marked = (await gitList(directory, ["ls-files", "-z", "-v"])).filter((entry) => /^[Sa-z]/.test(entry))
  return marked.map((entry) => entry.slice(2)).filter((file) => existsSync(join(directory, file)))
}

async function restore(directory: string, commit: string, files: string[]): Promise<void> {
  const args = ["--literal-pathspecs", "reset", "-q", "--pathspec-from-file=-", "--pathspec-file-nul", commit]
  if (files.length > 0) await git(directory, args, pathInput(files))
}

function filesInHistory(directory: string, base: string): Promise<string[]> {
  return gitList(directory, ["log", "-z", "-c", "--format=", "--name-only", "--no-renames", "HEAD", `^${base}`])
}

/** A secret in one of the child's own commits would reach the user's history, and from there the fleet. */
async function squash(directory: string, { base, message, identity }: Commit): Promise<void> {
  const args = ["commit-tree", "HEAD^{tree}", "-p", await forkPoint(directory, base)]
  const squashed = await git(directory, args, { ...committingAs(identity), input: message })
  await git(directory, ["reset", "-q", "--soft", squashed])
}

async function forkPoint(directory: string, base: string): Promise<string> {
  return (await tryGit(directory, ["merge-base", "HEAD", base])).stdout.trim() || base
}

async function updateIndex(directory: string, action: string, files: string[]): Promise<void> {
  if (files.length > 0) await git(directory, ["update-index", action, "-z", "--stdin"], pathInput(files))
}

/** Tells whether a file is one of these paths or lies below one. */
function under(paths: string[]): (file: string) => boolean {
  const tops = new Set(paths.map((path) => path.replace(/\/$/, "")))
  return (file) => file.split("/").some((_, index, parts) => tops.has(parts.slice(0, index + 1).join("/")))
}

/** Those of a workspace's paths that lie in one of its repositories, relative to that. */
export function below(repository: string, paths: string[]): string[] {
  const prefix = repository && `${repository}/`
  return paths.flatMap((path) => (path.startsWith(prefix) ? [path.slice(prefix.length)] : []))
}
