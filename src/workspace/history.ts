// Keeps what is left out of a child's commits. A secret in one would reach the user's history, and then the fleet.
import { join } from "node:path"
import { type GitOptions, git, gitList, pathInput, tryGit } from "../git/git.ts"
import { isCovered } from "./paths.ts"

export type LeftOut = {
  /** The commit that the work started from. */
  base: string
  /** Files and folders that stay as `base` has them. */
  leaveOut: string[]
}

/**
 * Gives `tip`, or its counterpart in a history where no commit of the child's changes what is left out. The same
 * commit always has the same counterpart, so one that was saved before is recognised.
 */
export async function withoutLeftOut(directory: string, tip: string, leftOut: LeftOut): Promise<string> {
  if (leftOut.leaveOut.length === 0 || tip === leftOut.base) return tip
  const own = ["--ignore-missing", tip, "--not", leftOut.base, "--alternate-refs", "--"]
  const listing = ["log", "-z", "-c", "--root", "--format=", "--name-only", "--no-renames", "--ignore-submodules=none"]
  if (among(await gitList(directory, [...listing, ...own]), leftOut).length === 0) return tip

  const index = { env: { GIT_INDEX_FILE: join(directory, ".git", "rewriting-index") } }
  const counterparts = new Map<string, string>()
  for (const commit of (await git(directory, ["rev-list", "--reverse", "--topo-order", ...own])).split("\n")) {
    await git(directory, ["read-tree", commit], index)
    await unstage(directory, commit, leftOut, index)
    const tree = await git(directory, ["write-tree"], index)
    const input = `${await git(directory, ["cat-file", "commit", commit])}\n`
      .replace(/^tree \w+/, `tree ${tree}`)
      .replace(/(?<=^parent )\w+$/gm, (parent) => counterparts.get(parent) ?? parent)
    counterparts.set(commit, await git(directory, ["hash-object", "-t", "commit", "-w", "--stdin"], { input }))
  }
  return [...counterparts.values()].at(-1) as string
}

/** In the index, puts what is left out back as it was where `commit` forked from the base. */
export async function unstage(directory: string, commit: string, leftOut: LeftOut, index?: GitOptions): Promise<void> {
  const { base, leaveOut } = leftOut
  if (leaveOut.length === 0) return
  const start = (commit !== base && (await tryGit(directory, ["merge-base", commit, base])).stdout.trim()) || base
  const files = among(await stagedSince(directory, [start], index), leftOut)
  const args = ["--literal-pathspecs", "reset", "-q", "--pathspec-from-file=-", "--pathspec-file-nul", start]
  if (files.length > 0) await git(directory, args, { ...index, ...pathInput(files) })
}

export function stagedSince(directory: string, args: string[], index?: GitOptions): Promise<string[]> {
  return gitList(directory, ["diff-index", "-z", "--cached", "--name-only", "--ignore-submodules=none", ...args], index)
}

function among(files: string[], { leaveOut }: LeftOut): string[] {
  const paths = new Set(leaveOut)
  return files.filter((file) => isCovered(file, paths))
}
