import { mkdtemp, rm } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { git, tryGit } from "../git/git.ts"
import { type Difference, isSame, type Trees, type Version } from "../git/trees.ts"

const PLAIN_FILE = /^100/

export type Merged = { tree: string } | { conflicts: string[] }

/**
 * Makes a change on another tree than the one that it was made on, with no folder checked out. Whatever this calls a
 * conflict, git's own merge in a workspace may yet resolve, by a rename or a merge driver.
 */
export async function mergeOnto(trees: Trees, onto: string, change: Difference[]): Promise<Merged> {
  const start = await trees.treeOf(onto)
  const theirs = await trees.changed(
    start,
    change.map(({ path, after }) => [path, after]),
  )
  const overwritten = new Map((await trees.differences(start, theirs)).map(({ path, before }) => [path, before]))
  const own = new Set(change.map(({ path }) => path))
  // A file where the other side has made a folder, or the other way round.
  const conflicts = [...overwritten.keys()].filter((path) => !own.has(path))
  const combined: [string, Version][] = []
  for (const { path, before, after } of change.filter(({ path }) => overwritten.has(path))) {
    const ours = overwritten.get(path)
    if (isSame(ours, before)) continue
    const merged = before && ours && after && (await mergeFile(trees, before, ours, after))
    if (merged) combined.push([path, merged])
    else conflicts.push(path)
  }
  return conflicts.length > 0 ? { conflicts } : { tree: await trees.changed(theirs, combined) }
}

async function mergeFile(
  { checkout, env }: Trees,
  base: Version,
  ours: Version,
  theirs: Version,
): Promise<Version | undefined> {
  if (![base, ours, theirs].every(({ mode }) => PLAIN_FILE.test(mode))) return undefined
  const repository = ["--git-dir", await git(checkout, ["rev-parse", "--absolute-git-dir"]), "--work-tree", "."]
  const folder = await mkdtemp(join(tmpdir(), "opencode-ultra-"))
  try {
    const files = await Promise.all(
      [ours, base, theirs].map(({ hash }) => git(folder, [...repository, "unpack-file", hash], { env })),
    )
    if (!(await tryGit(folder, ["merge-file", "-q", ...files])).ok) return undefined
    const hash = await git(folder, [...repository, "hash-object", "-w", "--no-filters", files[0] as string], { env })
    return { hash, mode: ours.mode === base.mode ? theirs.mode : ours.mode }
  } finally {
    await rm(folder, { recursive: true, force: true })
  }
}
