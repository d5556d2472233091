// Merges changes into a tree, with no folder checked out.
import { posix } from "node:path"
import { GIT_VERSIONS, git, gitList, gitVersion, pathInput, tryGit } from "../git/git.ts"
import { type Store, scratchIn } from "../git/store.ts"
import { type Difference, differencesOfEach, isSame, pathsOf, reversed, type Version } from "../git/trees.ts"
import type { Merge } from "../run/events.ts"

/** A file stays in the folder where its author put it. */
const SETTINGS = ["merge.directoryRenames=false", "core.sparseCheckout=false"]

/** `base` is the tree or commit that it was made on. With that, it follows files that were renamed since. */
export type Change = { differences: Difference[]; base?: string; task?: string }

/** `differences` are those that the change makes here: the very same list when nothing had to be adapted. */
export type Merged = { differences: Difference[]; conflicts: string[] }

/** Adds changes to a tree, one after the other. One that conflicts is left out. */
export type Merger = { add(change: Change): Promise<Merged>; tree(): Promise<string> }

/** Reads each task's change from its commits. Throws when git has lost one. */
export async function changesOf(store: Store, merges: Merge[]): Promise<Required<Change>[]> {
  const found = await differencesOfEach(store, merges)
  return merges.map(({ task, from }, index) => {
    const differences = found[index]
    if (!differences) throw new Error(`Git no longer has the work of ${task}.`)
    return { task, base: from, differences }
  })
}

/** The changes that take these out again, in the order in which to make them. */
export function undoing(changes: Omit<Change, "base">[]): Change[] {
  return changes.toReversed().map(({ task, differences }) => ({ task, differences: reversed(differences) }))
}

/** Git is asked only about a change that meets another, since a fan-out has a thousand that do not. */
export async function mergerOn(store: Store, onto: string): Promise<Merger> {
  let [written, files] = await Promise.all([store.treeOf(onto), store.files(onto)])
  const folders = new Set(files.keys().flatMap(foldersAbove))
  const unwritten = new Map<string, Version | undefined>()

  async function tree(): Promise<string> {
    written = await store.changed(written, [...unwritten])
    unwritten.clear()
    return written
  }

  const isFree = (path: string): boolean => !folders.has(path) && !foldersAbove(path).some((above) => files.has(above))
  const fits = ({ path, before }: Difference): boolean =>
    isSame(files.get(path), before) && (files.has(path) || isFree(path))

  async function add(change: Change): Promise<Merged> {
    const due = change.differences.filter(({ path, after }) => !isSame(files.get(path), after))
    // A file that is gone from both sides may have been renamed on one.
    const mayBeRenamed = change.base && change.differences.some(({ path, after }) => !after && !files.has(path))
    const merged =
      due.every(fits) && !mayBeRenamed
        ? { differences: due.length === change.differences.length ? change.differences : due, conflicts: [] }
        : await mergeByGit(store, await tree(), change)
    for (const { path, after } of merged.conflicts.length > 0 ? [] : merged.differences) {
      unwritten.set(path, after)
      if (after) files.set(path, after)
      else files.delete(path)
      for (const folder of foldersAbove(path)) folders.add(folder)
    }
    return merged
  }

  return { add, tree }
}

function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path)
  return folder === "." ? [] : [folder, ...foldersAbove(folder)]
}

async function mergeByGit(store: Store, ours: string, { differences, base }: Change): Promise<Merged> {
  const common = base ? await store.treeOf(base) : await store.withSide(ours, differences, "before")
  const theirs = await store.withSide(common, differences, "after")
  const hasMergeTree = Bun.semver.order(await gitVersion(), GIT_VERSIONS.mergeTree) >= 0
  const { tree, isClean, unmerged } = await (hasMergeTree ? mergeTree : mergeRecursive)(store, common, ours, theirs)
  // Where a file meets a folder, git adds the name of the file's side.
  const named = [...new Set(unmerged.map((path) => path.replace(/~[0-9a-f]{40,}$/, "")))]
  const conflicts = isClean || named.length > 0 ? named : pathsOf(differences)
  const isMerged = ({ path }: Difference): boolean => !conflicts.includes(path) && !unmerged.includes(path)
  return { differences: (await store.differences(ours, tree)).filter(isMerged), conflicts }
}

type Result = { tree: string; isClean: boolean; unmerged: string[] }

async function mergeTree(store: Store, base: string, ours: string, theirs: string): Promise<Result> {
  const parent = await store.asCommit(base, undefined)
  const sides = await Promise.all([ours, theirs].map((tree) => store.asCommit(tree, parent)))
  const args = ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ...sides]
  const { ok, stdout, stderr } = await tryGit(store.checkout, args, { env: store.env, settings: SETTINGS })
  const [tree, ...unmerged] = stdout.split("\0").filter(Boolean)
  if (!tree) throw new Error(`git merge-tree failed: ${stderr.trim()}`)
  return { tree, isClean: ok, unmerged }
}

/** The same in an older git, which needs an index and a folder to write the merged files in. */
async function mergeRecursive(store: Store, base: string, ours: string, theirs: string): Promise<Result> {
  await using scratch = await scratchIn(store)
  const GIT_DIR = await git(store.checkout, ["rev-parse", "--absolute-git-dir"])
  return await store.withIndex(ours, async ({ env }) => {
    const options = { env: { ...env, GIT_DIR, GIT_WORK_TREE: scratch.path }, settings: SETTINGS }
    const { ok } = await tryGit(scratch.path, ["merge-recursive", base, "--", ours, theirs], options)
    const entries = await gitList(scratch.path, ["ls-files", "-z", "--unmerged"], options)
    const unmerged = entries.map((entry) => entry.slice(entry.indexOf("\t") + 1))
    await git(scratch.path, ["update-index", "--force-remove", "-z", "--stdin"], { ...options, ...pathInput(unmerged) })
    return { tree: await git(scratch.path, ["write-tree"], options), isClean: ok, unmerged }
  })
}
