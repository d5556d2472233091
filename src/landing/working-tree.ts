import { existsSync, lstatSync, readdirSync, type Stats } from "node:fs"
import { mkdtemp, rm, rmdir } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join, posix } from "node:path"
import { git, gitList } from "../git/git.ts"
import { type Difference, SUBMODULE, type Trees, type Version } from "../git/trees.ts"
import { ignoredAmong } from "../git/untracked.ts"

/**
 * Takes the working tree's files from one snapshot's content to another's, and touches nothing else. It writes none
 * if the user has `edited` one since the first snapshot, or has files `inTheWay` that no snapshot shows.
 */
export async function writeChanges(
  trees: Trees,
  from: string,
  to: string,
): Promise<{ edited: string[]; inTheWay: string[] }> {
  const change = (await trees.differences(from, to)).filter(
    ({ before, after }) => (after ?? before)?.mode !== SUBMODULE,
  )
  const since = new Set((await trees.differences(from, await trees.snapshot())).map(({ path }) => path))
  const edited = change.map(({ path }) => path).filter((path) => since.has(path))
  const inTheWay = edited.length > 0 ? [] : await unknownFilesUnder(trees.checkout, change)
  if (edited.length + inTheWay.length > 0) return { edited, inTheWay }

  for (const { path } of change.filter(({ after }) => !after)) await removeFile(trees.checkout, path)
  const written = change.flatMap(({ path, after }) => (after ? [path] : []))
  await trees.checkOut(to, written)
  return { edited, inTheWay }
}

/**
 * What the change would destroy though its first side does not show it: whatever stands where a file or a folder is
 * added, and the files whose edits git was told to overlook.
 */
export async function unknownFilesUnder(checkout: string, change: Difference[]): Promise<string[]> {
  const known = new Set(change.flatMap(({ path, before }) => (before && before.mode !== SUBMODULE ? [path] : [])))
  const statOf = (path: string): Stats | undefined => lstatSync(join(checkout, path), { throwIfNoEntry: false })
  const within = (path: string): string[] =>
    statOf(path)?.isDirectory()
      ? readdirSync(join(checkout, path)).flatMap((name) => within(`${path}/${name}`))
      : [path]
  /** The first on the way to `path` that is no folder, or all that is in the folder `path`. */
  const standingAt = (path: string): string[] => {
    const parts = path.split("/")
    const steps = parts.map((_, index) => parts.slice(0, index + 1).join("/"))
    const last = steps.find((step) => !statOf(step)?.isDirectory()) ?? path
    return statOf(last) ? within(last) : []
  }
  const standing = change.flatMap(({ path, after }) => (after?.mode === SUBMODULE || !after ? [] : standingAt(path)))
  const marked = (await gitList(checkout, ["ls-files", "-z", "-v"])).flatMap((entry) =>
    /^[Sa-z]/.test(entry) ? [entry.slice(2)] : [],
  )
  const overlooked = marked.filter((path) => known.has(path) && existsSync(join(checkout, path)))
  return [...new Set([...standing.filter((path) => !known.has(path)), ...overlooked])]
}

/** No edit of a file can stand for these. */
export function movedSubmodules(change: Difference[]): string[] {
  return change.flatMap(({ path, after }) => (after?.mode === SUBMODULE ? [path] : []))
}

/**
 * The removals of untracked files that the same change makes git ignore. In a workspace those look tracked, so a child
 * takes them out of its index, and does not mean the user to lose them.
 */
export async function onlyIgnored(trees: Trees, change: Difference[]): Promise<Difference[]> {
  const removals = change.filter(({ after }) => !after)
  const rules = change.filter(({ path, after }) => after && posix.basename(path) === ".gitignore")
  if (removals.length === 0 || rules.length === 0) return []
  const folder = await mkdtemp(join(tmpdir(), "opencode-ultra-"))
  try {
    for (const { path, after } of rules) await Bun.write(join(folder, path), await trees.read(after as Version))
    const env = { GIT_DIR: await git(trees.checkout, ["rev-parse", "--absolute-git-dir"]), GIT_WORK_TREE: "." }
    const ignored = new Set(
      await ignoredAmong(
        folder,
        removals.map(({ path }) => path),
        env,
      ),
    )
    return removals.filter(({ path }) => ignored.has(path))
  } finally {
    await rm(folder, { recursive: true, force: true })
  }
}

/** As git does, it also removes the folders that this leaves empty. */
async function removeFile(checkout: string, path: string): Promise<void> {
  await rm(join(checkout, path), { force: true })
  for (let folder = posix.dirname(path); folder !== "."; folder = posix.dirname(folder)) {
    const [removal] = await Promise.allSettled([rmdir(join(checkout, folder))])
    if (removal.status === "rejected") return
  }
}
