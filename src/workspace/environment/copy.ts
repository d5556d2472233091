// Copies files one by one, since a hard link would let a child write the user's. The calls are synchronous, which takes
// far less processor time than promises do.
import * as fs from "node:fs"
import { dirname, isAbsolute, relative, resolve } from "node:path"
import { codeOf } from "../../base/errors.ts"
import { linkOrCopy } from "../../base/links.ts"
import { canAccess } from "../../base/paths.ts"
import type { Kind } from "./choice.ts"
import { signatureOf, statsOf } from "./files.ts"
import { type Move, movePath } from "./moves.ts"
import { type Rewrite, rewriter } from "./rewrite.ts"
import { movedYarnMap } from "./yarn-map.ts"

/** One file, link or folder of the user's. `part` is where its part goes. */
export type Original = { source: string; stats: fs.Stats; kind: Kind; part: Move }

/** Older than any source, so that make and its like never take the user's objects for up to date. */
const LONG_AGO_MS = Date.UTC(2001, 0, 1)

const SMALL_FILE = 256 * 1024
const LARGEST_TEXT = 64 * 1024 * 1024

export function folderMode({ mode }: { mode: number }): number {
  return (mode & 0o777) | 0o700
}

/** Gives a function that copies to a free path, never through a link, and gives the signature of a file or link made. */
export function copier(moves: Move[]): (path: string, original: Original) => string | undefined {
  const rewrite = rewriter(moves)
  const usable = new Map<string, boolean>()
  const ensureFolder = (folder: string, mode?: number): boolean => {
    if (!usable.has(folder)) {
      const canHold = dirname(folder) === folder || ensureFolder(dirname(folder))
      const existing = statsOf(folder)
      if (canHold && !existing) fs.mkdirSync(folder, { mode })
      usable.set(folder, canHold && (existing?.isDirectory() ?? true))
    }
    return usable.get(folder) === true
  }

  return (path, original) => {
    const { source, stats } = original
    if (stats.isDirectory()) return void ensureFolder(path, folderMode(stats))
    if (!ensureFolder(dirname(path))) return undefined
    try {
      if (stats.isFile()) copyContent(path, original, moves, rewrite)
      else copyLink(path, original, moves)
      return signatureOf(fs.lstatSync(path))
    } catch (error) {
      // A watcher may have removed it since the survey, or a container have written it as root.
      if (codeOf(error) !== "EEXIST" && canAccess(source, fs.constants.R_OK)) throw error
      return undefined
    }
  }
}

function copyContent(path: string, { source, stats, kind }: Original, moves: Move[], rewrite: Rewrite): void {
  const { mode, size, mtimeMs } = stats
  const content = readIfText(source, size)
  const rewritten = movedYarnMap(content, { from: source, to: path }, moves) ?? rewrite(content, source)
  if (rewritten) {
    fs.writeFileSync(path, rewritten, { flag: "wx", mode })
    fs.chmodSync(path, mode)
  } else fs.copyFileSync(source, path, fs.constants.COPYFILE_FICLONE | fs.constants.COPYFILE_EXCL)
  // Python trusts a .pyc while its source's mtime stands, which must hold for all files but the rewritten ones.
  const modified = new Date(rewritten || kind === "build" ? LONG_AGO_MS : mtimeMs)
  fs.utimesSync(path, modified, modified)
}

/** Of a large binary file, gives no bytes. */
function readIfText(path: string, size: number): Buffer {
  if (size <= SMALL_FILE) return fs.readFileSync(path)
  const [start, file] = [Buffer.alloc(8000), fs.openSync(path, "r")]
  try {
    fs.readSync(file, start, 0, start.length, 0)
    return size > LARGEST_TEXT || start.includes(0) ? Buffer.alloc(0) : fs.readFileSync(file)
  } finally {
    fs.closeSync(file)
  }
}

function copyLink(path: string, { source, part }: Original, moves: Move[]): void {
  const text = fs.readlinkSync(source)
  const target = resolve(dirname(source), text)
  const ending = fs.existsSync(target) ? fs.realpathSync(target) : target
  // A link may come back by way of another, as those of `npm link` do.
  const moved = movePath([part, ...moves], target) ?? movePath(moves, ending)
  const link = moved && !isAbsolute(text) ? relative(dirname(path), moved) || "." : (moved ?? target)
  linkOrCopy(link, path, { source: ending })
}
