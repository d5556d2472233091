import { existsSync, statSync } from "node:fs"
import { cp, readFile, rm } from "node:fs/promises"
import { join, posix, resolve } from "node:path"
import pLimit from "p-limit"
import writeFileAtomic from "write-file-atomic"
import { emptyFolder, removeTree } from "../base/folders.ts"
import { commitOf, git, gitList, type Identity } from "../git/git.ts"
import { recentAnswers } from "../git/recent.ts"
import { respelledFiles } from "../git/spelling.ts"
import { copyObjects } from "../git/store.ts"
import { type Findings, lately } from "./findings.ts"
import { addPatterns, exactly, type Head, readSource, writeGitFolder } from "./git-folder.ts"

const GITLINK = "160000"

/** In a project that forgot to ignore them, these would be committed as a child's work. */
const NEVER_WORK = ["node_modules", "__pycache__"]

/** Each uses every core. In turn, the first child has its files in a fraction of the time that all take. */
const wholeCheckouts = pLimit(1)

type Entry = { mode: string; hash: string; path: string }

const listed = recentAnswers<Entry[]>(8)

/** One repository of a workspace: its top, with the path "", or a submodule. */
export type Repository = { path: string; commit: string; identity: Identity }

export type Checkouts = {
  repositories: Repository[]
  /** Submodules that stay empty, because the user's copy lacks their commit. */
  missing: string[]
  /** Each repository's own, and the copy that is saved for the next use. */
  indexes: string[]
}

type Folders = { checkout: string; directory: string; state: string; findings?: Findings }

/** Puts a workspace's tracked files at a commit, and its submodules at theirs. Only what differs is written. */
export async function checkOut(folders: Folders, head: Head, path = ""): Promise<Checkouts> {
  const [source, directory] = [join(folders.checkout, path), join(folders.directory, path)]
  const from = await lately(folders.findings, source, () => readSource(source))
  const { identity, settings } = from
  await writeGitFolder(from, directory, head)
  // A copy that no child could reach, so that its record of the files' times can be trusted.
  const savedIf = (isSparse: boolean): string =>
    join(folders.state, `${isSparse ? "sparse" : "full"}-index-${Bun.hash.crc32(path)}`)
  const isSparse = /^[^\n]*(\n(true|yes|on|1))?$/i.test(
    settings.findLast((entry) => /^core\.sparsecheckout(\n|$)/.test(entry)) ?? "\n",
  )
  const [saved, index] = [savedIf(isSparse), join(directory, ".git", "index")]
  // Once a checkout is no longer sparse, git would never write the files that its old index skips.
  await rm(savedIf(!isSparse), { force: true })
  const isUsed = existsSync(saved)
  if (isUsed) await cp(saved, index, { preserveTimestamps: true })
  const reset = (): Promise<string> => git(directory, ["reset", "-q", "--hard"], { settings: ["checkout.workers=0"] })
  const [entries] = await Promise.all([foldersIn(directory, head.commit), isUsed ? reset() : wholeCheckouts(reset)])
  if ((await respelledFiles(directory)).length > 0) throw new Error("The last task changed the case of a name.")
  await cp(index, saved, { preserveTimestamps: true })
  const tracked = new Set(entries.map((entry) => posix.basename(entry.path)))
  await addPatterns(
    directory,
    "exclude",
    NEVER_WORK.filter((name) => !tracked.has(name)),
  )

  const result: Checkouts = {
    repositories: [{ path, commit: head.commit, identity }],
    missing: [],
    indexes: [saved, index],
  }
  for (const { mode, hash, path: name } of entries) {
    const [theirs, ours, below] = [join(source, name), join(directory, name), posix.join(path, name)]
    // Git itself overlooks a repository that was made in a tracked folder.
    if (mode !== GITLINK && existsSync(join(ours, ".git"))) await removeTree(join(ours, ".git"))
    if (mode !== GITLINK || !existsSync(ours)) continue
    const isInitialised = existsSync(join(theirs, ".git"))
    if (isInitialised && (await commitOf(theirs, hash))) {
      const { repositories, missing, indexes } = await checkOut(folders, { commit: hash }, below)
      result.repositories.push(...repositories)
      result.missing.push(...missing)
      result.indexes.push(...indexes)
    } else {
      await emptyFolder(ours)
      if (isInitialised) result.missing.push(below)
    }
  }
  return result
}

/**
 * Git reads a file again unless it is from an earlier second than the index, as much of a fresh checkout is not. Dating
 * the index now spares the next use that, and is true only until a command has run in the workspace.
 */
export async function redateIndex(index: string): Promise<void> {
  // Written anew, because the clock that dates files may lag behind ours.
  await writeFileAtomic(index, await readFile(index), { fsync: false })
}

/** The user's submodules, nested ones too, by whether they are checked out. */
export async function submodulesIn(checkout: string, top = ""): Promise<{ present: string[]; absent: string[] }> {
  const found = { present: [] as string[], absent: [] as string[] }
  for (const entry of await submodulesAt(join(checkout, top), "HEAD")) {
    const path = posix.join(top, entry.path)
    const below = existsSync(join(checkout, path, ".git")) ? await submodulesIn(checkout, path) : undefined
    if (below) found.present.push(path, ...below.present)
    found.absent.push(...(below?.absent ?? [path]))
  }
  return found
}

export async function submodulesAt(repository: string, commit: string): Promise<{ hash: string; path: string }[]> {
  return (await foldersIn(repository, commit)).filter(({ mode }) => mode === GITLINK)
}

/** Widens a sparse checkout to these files, for the next `git reset` to write. False when there is nothing to widen. */
export async function widenTo(directory: string, files: string[]): Promise<boolean> {
  if (files.length === 0 || !existsSync(join(directory, ".git", "info", "sparse-checkout"))) return false
  await addPatterns(directory, "sparse-checkout", files.map(exactly))
  return true
}

/** Copies what a commit adds to `known` from a workspace into the store or, without one, the user's repository. */
export async function sendCommit(
  directory: string,
  { checkout, store = checkout }: { checkout: string; store?: string },
  commit: string,
  known: string,
): Promise<void> {
  // LFS files are named by their content, and only the user's own repository can give them to their files.
  const large = join(directory, ".git", "lfs", "objects")
  if (existsSync(large)) {
    const common = resolve(checkout, await git(checkout, ["rev-parse", "--git-common-dir"]))
    const isNew = (from: string, to: string): boolean => statSync(from).isDirectory() || !existsSync(to)
    await cp(large, join(common, "lfs", "objects"), { recursive: true, filter: isNew })
  }
  await copyObjects({ checkout: directory }, { checkout: store }, [commit, `^${known}`])
}

/** A git that was killed leaves this behind. Call it only where nothing else is at work. */
export function removeIndexLock(directory: string): Promise<void> {
  return rm(join(directory, ".git", "index.lock"), { force: true })
}

/** A commit's folders and submodules, at any depth. */
function foldersIn(repository: string, commit: string): Promise<Entry[]> {
  return listed([commit], async () =>
    (await gitList(repository, ["ls-tree", "-r", "-d", "-z", commit])).map((entry) => {
      const [, mode = "", hash = "", path = ""] = entry.match(/^(\d+) \w+ (\w+)\t(.*)$/s) ?? []
      return { mode, hash, path }
    }),
  )
}
