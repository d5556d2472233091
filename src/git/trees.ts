import { existsSync, lstatSync } from "node:fs"
import { cp, mkdir, rm } from "node:fs/promises"
import { delimiter, join, sep } from "node:path"
import { committingAs, type GitOptions, git, gitList, gitPaths, pathInput, tryGit } from "./git.ts"
import { isHash, recentAnswers } from "./recent.ts"
import { spellingsIn, stageRespelled } from "./spelling.ts"
import { untrackedWork } from "./untracked.ts"

const SNAPSHOT_TIMEOUT_MS = 60_000
const ABSENT = "000000"

export const SUBMODULE = "160000"
/** The message of the commits that stand for a tree and are no part of anyone's history. */
export const SNAPSHOT_MESSAGE = "Snapshot by opencode-ultra"

/** A file in a tree. */
export type Version = { mode: string; hash: string }

/** A side is missing where the file is. */
export type Difference = { path: string; before?: Version; after?: Version }

type Side = "before" | "after"

type Files = [path: string, version: Version | undefined][]

/** `large` are the untracked files that were left out. */
export type Snapshot = { tree: string; large: string[] }

/** Reads a repository's trees and makes new ones. Those go to `objects`, and the repository is only read. */
export type Trees = {
  checkout: string
  objects: string
  /** Lets another git command see the new objects. */
  env: Record<string, string>
  /** The working tree as git sees it, without what is installed, ignored or large, but for the files in `also`. */
  snapshot(also?: string[]): Promise<Snapshot>
  /** The user's index. Undefined while it holds a conflict. */
  staged(): Promise<string | undefined>
  /** `tree` with these files replaced or, where there is no version, removed. */
  changed(tree: string, files: Files): Promise<string>
  /** `tree` with these files as they were before their change, or after it. */
  withSide(tree: string, differences: Difference[], side: Side): Promise<string>
  /** Runs git commands on an index of their own, which starts as `tree`. */
  withIndex<T>(tree: string, use: (options: GitOptions) => Promise<T>): Promise<T>
  /** The commit itself or, for a tree, one on top of `parent`. */
  asCommit(treeOrCommit: string, parent: string | undefined): Promise<string>
  treeOf(treeOrCommit: string): Promise<string>
  files(tree: string): Promise<Map<string, Version>>
  /** Writes one side of these files into a folder, as a checkout of `tree` with them would. */
  checkOut(tree: string, differences: Difference[], side: Side, folder: string): Promise<void>
  differences(from: string, to: string): Promise<Difference[]>
  read(version: Version): Promise<string>
  write(text: string, mode: string): Promise<Version>
}

/** `alsoIn` names other folders of objects to read from. */
export async function treesOf(checkout: string, objects: string, alsoIn: string[] = []): Promise<Trees> {
  const [own = "", index = ""] = await gitPaths(checkout, ["objects", "index"])
  await mkdir(objects, { recursive: true, mode: 0o700 })
  const alternates = [own, ...alsoIn].map((folder) => JSON.stringify(folder)).join(delimiter)
  const env = { GIT_OBJECT_DIRECTORY: objects, GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates }
  const writeTree = (options: GitOptions): Promise<string> => git(checkout, ["write-tree"], options).then(noteTree)
  /** By the hash of a commit or of the tree itself. A ref may move. */
  const knownTrees = new Map<string, string>()
  const compared = recentAnswers<Difference[]>(32)

  async function treeOf(name: string): Promise<string> {
    const tree = knownTrees.get(name) ?? (await git(checkout, ["rev-parse", `${name}^{tree}`], { env }))
    if (isHash(name)) knownTrees.set(name, tree)
    return noteTree(tree)
  }

  function noteTree(tree: string): string {
    knownTrees.set(tree, tree)
    return tree
  }

  /** With no tree it starts as the real index, which spares hashing the files that have not changed. */
  async function withIndex<T>(tree: string | undefined, use: (options: GitOptions) => Promise<T>): Promise<T> {
    const file = join(objects, `index-${crypto.randomUUID()}`)
    const settings = ["core.splitIndex=false"]
    const options = { env: { ...env, GIT_INDEX_FILE: file }, timeoutMs: SNAPSHOT_TIMEOUT_MS, settings }
    try {
      if (tree) await git(checkout, ["read-tree", "--no-sparse-checkout", tree], options)
      else if (existsSync(index)) await cp(index, file, { preserveTimestamps: true })
      return await use(options)
    } finally {
      await rm(file, { force: true })
    }
  }

  function withFiles<T>(tree: string, files: Files, use: (options: GitOptions) => Promise<T>): Promise<T> {
    const removal = { mode: "0", hash: "0".repeat(tree.length) }
    const input = files.map(([path, { mode, hash } = removal]) => `${mode} ${hash}\t${path}\0`).join("")
    return withIndex(tree, async (options) => {
      const args = ["-c", "core.ignorecase=false", "update-index", "--replace", "-z", "--index-info"]
      await git(checkout, args, { ...options, input })
      return use(options)
    })
  }

  const changed = async (tree: string, files: Files): Promise<string> =>
    files.length > 0 ? withFiles(tree, files, writeTree) : tree

  return {
    checkout,
    objects,
    env,
    treeOf,
    withIndex,
    snapshot: (also = []) =>
      withIndex(undefined, async (options) => {
        await stageRespelled(checkout, options)
        await git(checkout, ["add", "--update", "--sparse"], options)
        const { work, large } = await untrackedWork(checkout, options)
        const spellingOf = spellingsIn(checkout)
        const isFile = (path: string): boolean =>
          spellingOf(path) === path &&
          lstatSync(join(checkout, path), { throwIfNoEntry: false })?.isDirectory() === false
        const added = [...work, ...also.filter(isFile)]
        const args = ["update-index", "--add", "--remove", "--ignore-skip-worktree-entries", "-z", "--stdin"]
        if (added.length > 0) await git(checkout, args, { ...options, ...pathInput(added) })
        return { tree: await writeTree(options), large: large.filter((path) => !also.includes(path)) }
      }),
    staged: () => withIndex(undefined, writeTree).catch(() => undefined),
    changed,
    withSide: (tree, differences, side) => changed(tree, sideOf(differences, side)),
    async asCommit(name, parent) {
      if ((await treeOf(name)) !== name) return name
      const author = committingAs({ name: "opencode-ultra", email: "opencode-ultra@localhost" }).env
      const args = ["commit-tree", "-m", SNAPSHOT_MESSAGE, ...(parent ? ["-p", parent] : []), name]
      const commit = await git(checkout, args, { env: { ...env, ...author } })
      knownTrees.set(commit, name)
      return commit
    },
    async files(tree) {
      const entries = await gitList(checkout, ["ls-tree", "-r", "-z", "--full-tree", tree], { env })
      return new Map(
        entries.map((entry) => {
          const [mode = "", , hash = ""] = entry.split(/[ \t]/, 3)
          return [entry.slice(entry.indexOf("\t") + 1), { mode, hash }]
        }),
      )
    },
    async checkOut(tree, differences, side, folder) {
      const paths = pathsOf(differences.filter((file) => file[side]))
      if (paths.length === 0) return
      await withFiles(tree, sideOf(differences, side), ({ env }) =>
        git(checkout, ["checkout-index", `--prefix=${folder}${sep}`, "-z", "--stdin"], { env, ...pathInput(paths) }),
      )
    },
    async differences(from, to) {
      const pair = [from, to].map((name) => knownTrees.get(name) ?? name)
      return pair[0] === pair[1] ? [] : compared(pair, () => differencesBetween(checkout, from, to, { env }))
    },
    read: async ({ hash }) => (await tryGit(checkout, ["cat-file", "blob", hash], { env })).stdout,
    write: async (input, mode) => ({
      mode,
      hash: await git(checkout, ["hash-object", "-w", "--stdin"], { env, input }),
    }),
  }
}

function sideOf(differences: Difference[], side: Side): Files {
  return differences.map((file) => [file.path, file[side]])
}

async function differencesBetween(
  checkout: string,
  from: string,
  to: string,
  options?: GitOptions,
): Promise<Difference[]> {
  return readDifferences(await git(checkout, ["diff-tree", "-r", "-z", from, to, "--"], options))
}

export async function changedPaths(...args: Parameters<typeof differencesBetween>): Promise<string[]> {
  return pathsOf(await differencesBetween(...args))
}

/** Two git commands for any number of pairs. A pair of which git has lost a side gets nothing. */
export async function differencesOfEach(
  { checkout, env }: Trees,
  pairs: { from: string; to: string }[],
): Promise<(Difference[] | undefined)[]> {
  const input = pairs.map(({ from, to }) => `${from}^{tree}\n${to}^{tree}\n`).join("")
  const trees = (await git(checkout, ["cat-file", "--batch-check=%(objectname)"], { env, input })).split("\n")
  const lines = pairs.map((_, index) => `${trees[2 * index]} ${trees[2 * index + 1]}\n`)
  const known = lines.filter((line) => !line.includes("missing"))
  const stdout = await git(checkout, ["diff-tree", "-r", "-z", "--stdin"], { env, input: known.join("") })
  // Git repeats each line, and follows it with two fields for each file.
  const sections = `${stdout}\n`.matchAll(/(\w+ \w+\n)((?::[^\0]+\0[^\0]+\0)*)/g)
  const found = new Map(sections.map(([, line, output = ""]) => [line, readDifferences(output)]))
  return lines.map((line) => found.get(line))
}

function readDifferences(output: string): Difference[] {
  const fields = output.split("\0").filter(Boolean)
  const version = (mode = ABSENT, hash = ""): Version | undefined => (mode === ABSENT ? undefined : { mode, hash })
  return fields.flatMap((field, index) => {
    if (index % 2 === 1) return []
    const [oldMode, newMode, oldHash, newHash] = field.slice(1).split(" ")
    return [{ path: fields[index + 1] as string, before: version(oldMode, oldHash), after: version(newMode, newHash) }]
  })
}

export function isSame(one: Version | undefined, other: Version | undefined): boolean {
  return one?.hash === other?.hash && one?.mode === other?.mode
}

export function reversed(differences: Difference[]): Difference[] {
  return differences.map(({ path, before, after }) => ({ path, before: after, after: before }))
}

export function pathsOf(differences: Difference[]): string[] {
  return differences.map(({ path }) => path)
}
