import { lstatSync } from "node:fs"
import { cp, mkdir } from "node:fs/promises"
import { join } from "node:path"
import writeFileAtomic from "write-file-atomic"
import { removeTree } from "../base/folders.ts"
import type { Candidate } from "../run/task.ts"
import { statsOf } from "./environment/files.ts"
import { folderOf, foldersUp } from "./paths.ts"

/** What a task made that cannot arrive in its commit. It is listed in `kept.json`, beside the files. */
export type Kept = {
  version: 1
  checkout: string
  /** Files that git ignores. */
  files: string[]
  /** Those of them that the child wrote by name. */
  named?: string[]
  /** Repositories that the child made or cloned. */
  repositories: string[]
  /**
   * `left` holds commits that the child left behind, and `submodule` its changes to one. The branch is in `store` or,
   * without that, in the user's repository at `path`.
   */
  branches: { kind: "left" | "submodule"; path: string; name: string; store?: string }[]
  /** The repositories and submodules whose changes the child has not withdrawn. */
  pending: string[]
  /** In older lists: what changed in the checkout while its shell ran, and where the earlier text is. */
  escapes?: { what: string; earlier?: string }[]
}

/** Names the commits that hold a task's work, until that is handed over. */
export function workFile(folder: string): string {
  return join(folder, "work.json")
}

export async function readWork(folder: string): Promise<Candidate | undefined> {
  const file = Bun.file(workFile(folder))
  return (await file.exists()) ? file.json() : undefined
}

export async function writeWork(folder: string, { base, commit }: Candidate): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 })
  await writeFileAtomic(workFile(folder), JSON.stringify({ base, commit }), { fsync: false })
}

export function keptFiles(folder: string): string {
  return join(folder, "files")
}

export async function readKept(folder: string): Promise<Kept | undefined> {
  const file = Bun.file(join(folder, "kept.json"))
  return (await file.exists()) ? file.json() : undefined
}

/** Lets `change` add to the list, and stores it. */
export async function updateKept<T>(folder: string, checkout: string, change: (kept: Kept) => Promise<T>): Promise<T> {
  const empty: Kept = { version: 1, checkout, files: [], repositories: [], branches: [], pending: [] }
  const before = (await readKept(folder)) ?? empty
  const kept = structuredClone(before)
  try {
    return await change(kept)
  } finally {
    if (!Bun.deepEquals(kept, before)) {
      await mkdir(folder, { recursive: true, mode: 0o700 })
      await writeFileAtomic(join(folder, "kept.json"), JSON.stringify(kept, null, 2))
    }
  }
}

/** Copies files or folders of a workspace, in place of any earlier copy. */
export async function keepCopies(folder: string, directory: string, paths: string[]): Promise<void> {
  if (paths.length > 0) await mkdir(keptFiles(folder), { recursive: true, mode: 0o700 })
  for (const path of paths) {
    // What was kept as a link or a file has become a folder.
    const obstacle = nonFolderAbove(keptFiles(folder), path)
    if (obstacle) await removeTree(obstacle)
    await copyPath(directory, keptFiles(folder), path)
  }
}

export async function restoreCopies(folder: string, directory: string, paths: string[]): Promise<void> {
  for (const path of paths) await copyPath(keptFiles(folder), directory, path)
}

/** Never by way of a link, which may lead to the user's files. */
async function copyPath(from: string, to: string, path: string): Promise<void> {
  if (nonFolderAbove(from, path) || nonFolderAbove(to, path) || !statsOf(join(from, path))) return
  await removeTree(join(to, path))
  await cp(join(from, path), join(to, path), { recursive: true, verbatimSymlinks: true, filter: isStorable })
}

/** The outermost, since anything further in lies beyond it. */
function nonFolderAbove(top: string, path: string): string | undefined {
  const above = foldersUp(folderOf(path)).map((folder) => join(top, folder))
  return above.findLast((folder) => statsOf(folder)?.isDirectory() === false)
}

/** Sockets and pipes hold nothing, and cannot be copied. */
function isStorable(path: string): boolean {
  const found = lstatSync(path)
  return !found.isSocket() && !found.isFIFO()
}
