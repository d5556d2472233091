// A run's part of the private store: a bare repository that borrows the user's objects, and that git never collects.
import { existsSync } from "node:fs"
import { mkdir, rm } from "node:fs/promises"
import { join, resolve } from "node:path"
import { dataFolder, storeFolder } from "../base/paths.ts"
import type { Range } from "../run/task.ts"
import { type GitOptions, git, startGit, tryGit } from "./git.ts"
import { SUBMODULE, type Trees, treesOf } from "./trees.ts"

/** A run's folder in the store, and the top of the files that it works on. Saving files there needs no git. */
export type RunStorage = { checkout: string; folder: string }

export type Store = Trees & RunStorage

/** A repository, as git is run in it. */
type Repository = { checkout: string; env?: GitOptions["env"] }

export function storageOf(checkout: string, runID: string): RunStorage {
  return { checkout, folder: storeFolder(runID) }
}

export async function openStore(checkout: string, runID: string, alsoIn: string[] = []): Promise<Store> {
  const folder = storeFolder(runID)
  const trees = await treesOf(checkout, join(folder, "objects"), [
    ...olderObjects(runID),
    ...alsoIn.filter((path) => existsSync(path)),
  ])
  if (!existsSync(join(folder, "HEAD"))) {
    const args = ["rev-parse", "--show-object-format", "--git-path", "objects"]
    const [format, objects = ""] = (await git(checkout, args)).split("\n")
    await Bun.write(join(trees.objects, "info", "alternates"), `${resolve(checkout, objects)}\n`)
    const env = { GIT_DEFAULT_REF_FORMAT: "files" }
    await git(folder, ["init", "-q", "--bare", "--template=", "--shared=false", `--object-format=${format}`], { env })
  }
  return { ...trees, folder }
}

/** Where earlier releases kept a run's snapshots, and what its tasks changed in the checkout. */
export function olderObjects(runID: string): string[] {
  return [runID, `${runID}-edits`].map((name) => dataFolder("snapshots", name)).filter((path) => existsSync(path))
}

/** Copies the objects that `revisions` lead to from one repository into another. It moves no ref. */
export async function copyObjects(from: Repository, to: Repository, revisions: string[]): Promise<void> {
  const input = new Blob(revisions.map((revision) => `${revision}\n`))
  const packing = startGit(from.checkout, ["pack-objects", "-q", "--revs", "--stdout"], from, input)
  const unpacking = startGit(to.checkout, ["unpack-objects", "-q"], to, "pipe")
  const send = async (): Promise<void> => {
    for await (const chunk of packing.stdout) await unpacking.stdin.write(chunk)
    await unpacking.stdin.end()
  }
  // Where one end gives up, the other only hears of a closed pipe.
  const [complaints] = await Promise.all([
    Promise.all([new Response(packing.stderr).text(), new Response(unpacking.stderr).text()]),
    send().catch(() => packing.kill()),
  ])
  if ((await packing.exited) !== 0 || (await unpacking.exited) !== 0)
    throw new Error(`git could not copy the work: ${complaints.join("").trim()}`)
}

/** Git writes no object that it can borrow, and the user's git may collect those. This copies a whole snapshot's. */
export function keepSnapshot(store: Store, commit: string, parent: string): Promise<void> {
  return pack(store, ["--revs"], [commit, `^${parent}`])
}

/** The same for just what it takes to read these changes. */
export async function keepRanges(store: Store, ranges: Range[]): Promise<void> {
  const { checkout, env } = store
  const ends = ranges.flatMap(({ from, to }) => [from, to])
  if (ends.length === 0) return
  const input = ends.map((end) => `${end}^{tree}\n`).join("")
  const trees = (await git(checkout, ["cat-file", "--batch-check=%(objectname)"], { env, input })).split("\n")
  const pairs = ranges.map((_, index) => `${trees[2 * index]} ${trees[2 * index + 1]}\n`).join("")
  const changes = await git(checkout, ["diff-tree", "-r", "-t", "--stdin"], { env, input: pairs })
  const sides = changes.matchAll(/^:(\d+) (\d+) (\w+) (\w+)/gm).flatMap(([, oldMode, newMode, oldHash, newHash]) => [
    { mode: oldMode, hash: oldHash as string },
    { mode: newMode, hash: newHash as string },
  ])
  const changed = sides.filter(({ mode }) => mode !== SUBMODULE && Number(mode) > 0).map(({ hash }) => hash)
  await pack(store, [], [...ends, ...trees, ...changed])
}

async function pack({ checkout, env, objects, folder }: Store, flags: string[], names: string[]): Promise<void> {
  if (names.length === 0) return
  await mkdir(join(objects, "pack"), { recursive: true })
  const input = [...new Set(names)].map((name) => `${name}\n`).join("")
  await git(checkout, ["pack-objects", "-q", "--window=0", ...flags, join(objects, "pack", "pack")], { env, input })
  await tryGit(folder, ["prune-packed", "-q"])
}

/** A folder in the store for files that are needed only for a moment. */
export async function scratchIn({ folder }: RunStorage): Promise<AsyncDisposable & { path: string }> {
  const path = join(folder, "scratch", crypto.randomUUID())
  await mkdir(path, { recursive: true, mode: 0o700 })
  return { path, [Symbol.asyncDispose]: () => rm(path, { recursive: true, force: true }) }
}
