import { constants, mkdirSync, type Stats } from "node:fs"
import { access, chmod, copyFile, readFile, readlink, symlink, utimes, writeFile } from "node:fs/promises"
import { dirname, isAbsolute, relative, resolve } from "node:path"
import pLimit from "p-limit"
import { realPathOf } from "../../base/paths.ts"
import { statsOf } from "./files.ts"
import { type Move, movePath } from "./moves.ts"
import { type Rewrite, rewriter } from "./rewrite.ts"
import type { Stock } from "./survey.ts"
import { movedYarnMap } from "./yarn-map.ts"

/** One file, link or folder to copy. `part` is where its part goes. */
export type Original = { source: string; stats: Stats; isBuilt: boolean; part: Move }

/** Originals by the absolute path of their copies, folders before what they hold. */
export type Plan = Map<string, Original>

/** Older than any source, so that make and its like never take the user's objects for up to date. */
const LONG_AGO = new Date("2001-01-01T00:00:00Z")
const PARALLEL_COPIES = 16
const SMALL_FILE = 256 * 1024
const LARGEST_TEXT = 64 * 1024 * 1024

export function addToPlan(plan: Plan, stock: Stock, destination: string): void {
  const part = { from: stock.source, to: destination }
  for (const [source, stats] of stock.entries) {
    const path = destination + source.slice(stock.source.length)
    if (!plan.has(path)) plan.set(path, { source, stats, isBuilt: stock.kind === "build", part })
  }
}

export function folderMode(stats: Stats): number {
  return (stats.mode & 0o777) | 0o700
}

/** Copies to the paths that are free, and gives those of the files and links. Nothing is written through a link. */
export async function copyAll(plan: Plan, moves: Move[], signal?: AbortSignal): Promise<string[]> {
  const rewrite = rewriter(moves)
  const usable = new Map<string, boolean>()
  const ensureFolder = (folder: string): boolean => {
    if (!usable.has(folder)) {
      const original = plan.get(folder)
      const canHold = dirname(folder) === folder || ensureFolder(dirname(folder))
      const existing = statsOf(folder)
      if (canHold && !existing) mkdirSync(folder, { mode: original && folderMode(original.stats) })
      usable.set(folder, canHold && (existing?.isDirectory() ?? true))
    }
    return usable.get(folder) === true
  }

  const copied: string[] = []
  const failures: unknown[] = []
  const copy = async (path: string, original: Original): Promise<void> => {
    if (failures.length > 0) return
    signal?.throwIfAborted()
    if (original.stats.isDirectory()) return void ensureFolder(path)
    if (!ensureFolder(dirname(path)) || statsOf(path)) return
    try {
      await (original.stats.isFile() ? copyContent(path, original, moves, rewrite) : copyLink(path, original, moves))
      copied.push(path)
    } catch (error) {
      if (await canRead(original.source)) throw error
    }
  }
  // A failure is thrown only when no copy is under way, since the caller may go on to empty the folder.
  await pLimit(PARALLEL_COPIES).map(plan, ([path, original]) => copy(path, original).catch((e) => failures.push(e)))
  if (failures.length > 0) throw failures[0]
  return copied
}

/** A watcher may have removed it since the survey, or a container have written it as root. */
function canRead(source: string): Promise<boolean> {
  return access(source, constants.R_OK).then(
    () => true,
    () => false,
  )
}

async function copyContent(path: string, original: Original, moves: Move[], rewrite: Rewrite): Promise<void> {
  const { source, stats, isBuilt } = original
  const content = await readIfText(source, stats.size)
  const rewritten = movedYarnMap(content, { from: source, to: path }, moves) ?? rewrite(content, source)
  if (rewritten) {
    await writeFile(path, rewritten, { flag: "wx", mode: stats.mode })
    await chmod(path, stats.mode)
  } else await copyFile(source, path, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL)
  // Python trusts a .pyc while its source's mtime stands, which must hold for all files but the rewritten ones.
  const modified = isBuilt || rewritten ? LONG_AGO : stats.mtime
  await utimes(path, modified, modified)
}

/** Of a large binary file, gives no bytes. */
async function readIfText(path: string, size: number): Promise<Buffer> {
  if (size <= SMALL_FILE) return readFile(path)
  const start = await Bun.file(path).slice(0, 8000).bytes()
  return size > LARGEST_TEXT || start.includes(0) ? Buffer.alloc(0) : readFile(path)
}

async function copyLink(path: string, { source, part }: Original, moves: Move[]): Promise<void> {
  const text = await readlink(source)
  const target = resolve(dirname(source), text)
  const ending = await realPathOf(target)
  // A link may come back by way of another, as those of `npm link` do.
  const moved = movePath([part, ...moves], target) ?? movePath(moves, ending)
  const link = moved && !isAbsolute(text) ? relative(dirname(path), moved) || "." : (moved ?? target)
  await symlink(link, path, statsOf(ending)?.isDirectory() ? "junction" : "file")
}
