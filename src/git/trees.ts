import { existsSync } from "node:fs"
import { cp, mkdir, rm } from "node:fs/promises"
import { tmpdir } from "node:os"
import { delimiter, join } from "node:path"
import { committingAs, type GitOptions, git, gitPaths, pathInput, tryGit } from "./git.ts"
import { FORCED_FILES, noteForced, untrackedWork } from "./untracked.ts"

const SNAPSHOT_TIMEOUT_MS = 20_000
const ABSENT = "000000"
/** Nothing is checked out from a snapshot unasked, so a file with mixed line ends loses nothing by being in one. */
const ANY_LINE_ENDS = ["core.safecrlf=false"]

export const SUBMODULE = "160000"
/** The message of the commits that stand for a tree and are no part of anyone's history. */
export const SNAPSHOT_MESSAGE = "Snapshot by opencode-ultra"

/** A file in a tree. */
export type Version = { mode: string; hash: string }

/** A side is missing where the file is. */
export type Difference = { path: string; before?: Version; after?: Version }

/** Reads a repository's trees and makes new ones. With a `store` they go there, and the repository is only read. */
export type Trees = {
  checkout: string
  store?: string
  /** Lets another git command see the new objects. */
  env: Record<string, string>
  /** The working tree's content, without what is installed, or ignored and not written by `checkOut`. */
  snapshot(): Promise<string>
  /** `tree` with these files replaced or, where there is no version, removed. */
  changed(tree: string, files: [path: string, version: Version | undefined][]): Promise<string>
  /** The commit itself or, for a tree, one on top of `parent`. */
  asCommit(treeOrCommit: string, parent: string | undefined): Promise<string>
  treeOf(treeOrCommit: string): Promise<string>
  /** Writes these files of a tree into the working tree, as a checkout would, and leaves the index alone. */
  checkOut(tree: string, paths: string[]): Promise<unknown>
  differences(from: string, to: string): Promise<Difference[]>
  read(version: Version): Promise<string>
  write(text: string, mode: string): Promise<Version>
}

/** `alsoIn` names other stores to read from. */
export async function treesOf(checkout: string, store?: string, alsoIn: string[] = []): Promise<Trees> {
  const [objects = "", index = "", forced = ""] = await gitPaths(checkout, ["objects", "index", FORCED_FILES])
  if (store) await mkdir(store, { recursive: true, mode: 0o700 })
  const alternates = [objects, ...alsoIn].map((folder) => JSON.stringify(folder)).join(delimiter)
  const env: Record<string, string> = store
    ? { GIT_OBJECT_DIRECTORY: store, GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates }
    : {}

  async function writeTree(fill: (options: GitOptions, file: string) => Promise<unknown>): Promise<string> {
    const file = join(store ?? tmpdir(), `opencode-ultra-index-${crypto.randomUUID()}`)
    const options = { env: { ...env, GIT_INDEX_FILE: file }, timeoutMs: SNAPSHOT_TIMEOUT_MS, settings: ANY_LINE_ENDS }
    try {
      await fill(options, file)
      return await git(checkout, ["write-tree"], options)
    } finally {
      await rm(file, { force: true })
    }
  }

  const treeOf = (name: string): Promise<string> => git(checkout, ["rev-parse", `${name}^{tree}`], { env })

  return {
    checkout,
    store,
    env,
    treeOf,
    snapshot: () =>
      writeTree(async (options, file) => {
        // Starting from the real index spares hashing the files that have not changed.
        if (existsSync(index)) await cp(index, file, { preserveTimestamps: true })
        await git(checkout, ["add", "--update", "--sparse"], options)
        const added = await untrackedWork(checkout, forced, options)
        if (added.length > 0)
          await git(checkout, ["update-index", "--add", "--remove", "-z", "--stdin"], {
            ...options,
            ...pathInput(added),
          })
      }),
    async changed(tree, files) {
      if (files.length === 0) return tree
      const removal = { mode: "0", hash: "0".repeat(tree.length) }
      const input = files.map(([path, { mode, hash } = removal]) => `${mode} ${hash}\t${path}\0`).join("")
      return writeTree(async (options) => {
        await git(checkout, ["read-tree", "--no-sparse-checkout", tree], options)
        await git(checkout, ["update-index", "--replace", "-z", "--index-info"], { ...options, input })
      })
    },
    async asCommit(name, parent) {
      if ((await treeOf(name)) !== name) return name
      const author = committingAs({ name: "opencode-ultra", email: "opencode-ultra@localhost" }).env
      const args = ["commit-tree", "-m", SNAPSHOT_MESSAGE, ...(parent ? ["-p", parent] : []), name]
      return git(checkout, args, { env: { ...env, ...author } })
    },
    checkOut: (tree, paths) =>
      writeTree(async (options) => {
        await git(checkout, ["read-tree", "--no-sparse-checkout", tree], options)
        await git(checkout, ["checkout-index", "--force", "-z", "--stdin"], { env: options.env, ...pathInput(paths) })
        await noteForced(checkout, forced, paths)
      }),
    differences: (from, to) => differencesBetween(checkout, from, to, { env }),
    read: async ({ hash }) => (await tryGit(checkout, ["cat-file", "blob", hash], { env })).stdout,
    write: async (input, mode) => ({
      mode,
      hash: await git(checkout, ["hash-object", "-w", "--stdin"], { env, input }),
    }),
  }
}

export async function differencesBetween(
  checkout: string,
  from: string,
  to: string,
  options?: GitOptions,
): Promise<Difference[]> {
  return readDifferences(await git(checkout, ["diff-tree", "-r", "-z", from, to], options))
}

/** Two git commands for any number of pairs. A pair of which git has lost a side gets nothing. */
export async function differencesOfEach(
  checkout: string,
  pairs: { from: string; to: string }[],
): Promise<(Difference[] | undefined)[]> {
  const input = pairs.map(({ from, to }) => `${from}^{tree}\n${to}^{tree}\n`).join("")
  const trees = (await git(checkout, ["cat-file", "--batch-check=%(objectname)"], { input })).split("\n")
  const lines = pairs.map((_, index) => `${trees[2 * index]} ${trees[2 * index + 1]}\n`)
  const known = lines.filter((line) => !line.includes("missing"))
  const stdout = await git(checkout, ["diff-tree", "-r", "-z", "--stdin"], { input: known.join("") })
  // Git repeats each line, and follows it with two fields for each file.
  const sections = stdout.matchAll(/(\w+ \w+\n)((?::[^\0]+\0[^\0]+\0)*)/g)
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

/** Copies these files' contents from the trees' store into one that outlives it. */
export async function keepVersions({ checkout, env }: Trees, differences: Difference[], store: string): Promise<void> {
  const blobs = differences
    .flatMap(({ before, after }) => [before ?? [], after ?? []].flat())
    .filter(({ mode }) => mode !== SUBMODULE)
  if (blobs.length === 0) return
  await mkdir(join(store, "pack"), { recursive: true, mode: 0o700 })
  const input = blobs.map(({ hash }) => `${hash}\n`).join("")
  await git(checkout, ["pack-objects", "-q", join(store, "pack", "pack")], { env, input })
}
