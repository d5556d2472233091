import { join } from "node:path"
import { committingAs, gitList, type Identity, tryGit } from "../git/git.ts"
import { headOf, mergeHeadOf } from "./head.ts"

const MARKER = "^(<{7}|>{7}) "
const MERGED_FILES = ["log", "-z", "--merges", "-c", "--format=", "--name-only", "--ignore-missing"]

export type Merge = { commit: string; message: string; identity: Identity; noFastForward?: boolean }

/** Merges into a workspace, and gives the files that conflict. Their markers are left in place. */
export async function merge(directory: string, { commit, message, identity, noFastForward }: Merge): Promise<string[]> {
  const args = ["merge", "-q", noFastForward ? "--no-ff" : "--ff", "--no-autostash", "--commit", "--no-squash"]
  const { ok, stderr, stdout } = await tryGit(
    directory,
    [...args, `--message=${message}`, commit],
    committingAs(identity),
  )
  if (ok) return []
  const conflicts = await differing(directory, "--diff-filter=U")
  if (conflicts.size === 0) throw new Error(`git merge failed: ${(stderr || stdout).trim()}`)
  return [...conflicts]
}

/**
 * The files that are unmerged and `untouched`, and those that a merge combined and that hold markers which `base`
 * lacks. That merge may be under way, or the child may have concluded it with `git commit -a`.
 */
export async function unresolvedFiles(
  directory: string,
  base: string,
  untouched: (file: string) => boolean,
): Promise<string[]> {
  const [unmerged, merging, concluded] = await Promise.all([
    differing(directory, "--diff-filter=U"),
    mergeHeadOf(directory),
    headOf(directory).then((head) => (head === base ? [] : gitList(directory, [...MERGED_FILES, "HEAD", `^${base}`]))),
  ])
  const underWay = merging ? (await differing(directory, "HEAD")).intersection(await differing(directory, merging)) : []
  const combined = new Set([...unmerged, ...underWay, ...concluded])
  if (combined.size === 0) return []

  const unresolved = new Set([...unmerged].filter(untouched))
  for (const name of combined.intersection(await differing(directory, `-G${MARKER}`, base))) {
    const file = Bun.file(join(directory, name))
    if ((await file.exists()) && new RegExp(MARKER, "m").test(await file.text())) unresolved.add(name)
  }
  return [...unresolved]
}

async function differing(directory: string, ...args: string[]): Promise<Set<string>> {
  return new Set(await gitList(directory, ["diff", "-z", "--name-only", "--no-renames", ...args, "--"]))
}
