// The one way in which the user's files, index and branch are changed. What a kill or an error cuts short is taken back.
import {
  type BigIntStats,
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
} from "node:fs"
import { mkdir, rename, rm } from "node:fs/promises"
import { basename, dirname, join, posix } from "node:path"
import pLimit from "p-limit"
import writeFileAtomic from "write-file-atomic"
import { spellingsIn } from "../git/spelling.ts"
import type { RunStorage } from "../git/store.ts"
import { treesOf } from "../git/trees.ts"
import type { RunEvent } from "../run/events.ts"
import type { Range } from "../run/task.ts"
import { type BranchMove, hasMoved, moveBranch, moveIndex, refreshIndex, wentAlong } from "./branch.ts"
import { contentOf, isSameContent, LINK, mergeContents, restore, save } from "./contents.ts"
import { type Edit, reversedEdits, standingAt } from "./edits.ts"
import { HalfMoved, Outdated, retrying } from "./obstacles.ts"

const FILES_AT_ONCE = 16

/** `index` is the user's as a tree, before and after. */
export type Move = { edits: Edit[]; index?: Range; branch?: BranchMove }

/** A move as the store has it. It holds its events, since the journal's disk may be full. */
type Recorded = Move & { events: RunEvent[] }

/**
 * Records a move and makes it. Call it with the checkout's lock. When it throws, nothing has changed, except with
 * `HalfMoved`: then a later `endPendingMove` takes the rest back.
 */
export async function makeMove(storage: RunStorage, move: Move, events: RunEvent[]): Promise<void> {
  const { edits, index, branch } = move
  await endPendingMove(storage)
  await mkdir(dirname(pendingFile(storage.folder)), { recursive: true })
  await writeFileAtomic(pendingFile(storage.folder), JSON.stringify({ ...move, events }))
  let hasBegun = false
  let stillChanged = edits
  async function make(): Promise<void> {
    await using staged = await stage(storage, edits)
    const change = async (): Promise<void> => {
      // A save since the plan is best found while there is nothing to take back.
      for (const { path, from } of edits)
        if (from && !isSameContent(await contentOf(join(storage.checkout, path)), from))
          throw new Outdated(`${path} keeps changing.`)
      hasBegun = true
      // The index needs room on the disk, and so would taking the files back.
      if (index) await moveIndex(storage.checkout, index)
      await staged.replace()
    }
    try {
      await (branch ? moveBranch(storage.checkout, branch, change) : change())
    } catch (error) {
      if (!(branch && (await hasMoved(storage.checkout, branch)))) stillChanged = await staged.takeBack()
      throw error
    }
  }
  try {
    // The record outlasts the staging folder, so that a kill cannot leave that behind.
    await make()
    // Only now: after a kill, the user may have staged the same work on purpose.
    if (branch && (await wentAlong(storage.checkout, branch))) await takeBack(storage, move)
    await finish(storage)
  } catch (error) {
    if (!hasBegun) await rm(pendingFile(storage.folder))
    const stands = await endPendingMove(storage, stillChanged).catch(() => {
      throw new HalfMoved(error)
    })
    if (!stands) throw error
  }
  if (index) await refreshIndex(storage.checkout)
}

/**
 * Ends a move that was cut short: completes it if its branch has moved, and then gives true, or else takes it back.
 * Whoever knows which edits were `made` says so, and the other files are left alone.
 */
export async function endPendingMove(storage: RunStorage, made?: Edit[]): Promise<boolean> {
  if (!existsSync(pendingFile(storage.folder))) return false
  const move: Recorded = await Bun.file(pendingFile(storage.folder)).json()
  await rm(stagingFolder(storage), { recursive: true, force: true })
  if (move.branch && (await hasMoved(storage.checkout, move.branch))) return finish(storage).then(() => true)
  await takeBack(storage, { ...move, edits: made ?? move.edits })
  await rm(pendingFile(storage.folder))
  return false
}

export function pendingFile(folder: string): string {
  return join(folder, "moves", "pending.json")
}

/** The moves that were completed, oldest first. */
export function completedMoves({ folder }: RunStorage, after = 0): Promise<Recorded[]> {
  const numbers = Array.from({ length: countMoves(folder) - after }, (_, index) => after + index + 1)
  return Promise.all(numbers.map((number) => Bun.file(join(folder, "moves", `${number}.json`)).json()))
}

function countMoves(folder: string): number {
  const moves = join(folder, "moves")
  return existsSync(moves) ? readdirSync(moves).filter((name) => /^\d+\.json$/.test(name)).length : 0
}

function finish({ folder }: RunStorage): Promise<void> {
  return rename(pendingFile(folder), join(folder, "moves", `${countMoves(folder) + 1}.json`))
}

/** Puts the files and the index back, and leaves the branch. */
async function takeBack(storage: RunStorage, { edits, index }: Move): Promise<void> {
  await retrying(() => takeBackFiles(storage, edits))
  if (index && (await (await treesOf(storage.checkout, join(storage.folder, "objects"))).staged()) !== index.from)
    await takeBackIndex(storage, index)
}

async function takeBackFiles(storage: RunStorage, edits: Edit[]): Promise<void> {
  const spellingOf = spellingsIn(storage.checkout)
  const back = await pLimit(FILES_AT_ONCE).map(reversedEdits(edits), async (edit): Promise<Edit[]> => {
    const path = join(storage.checkout, edit.path)
    const now = spellingOf(edit.path) === edit.path ? await contentOf(path) : undefined
    if (isSameContent(now, edit.to)) return []
    // The user may have worked on the file since.
    const from = isSameContent(now, edit.from) ? now : await save(storage, path)
    const to = await mergeContents(storage, from, edit.from, edit.to)
    return to === "conflict" || isSameContent(from, to) ? [] : [{ ...edit, from, to }]
  })
  await using staged = await stage(storage, back.flat())
  await staged.replace().catch(async (error) => {
    // A save may have gone to a file that was replaced, and would be removed with it.
    if (error instanceof Outdated) await staged.takeBack()
    throw error
  })
}

/** What the user has staged since in the same files stays. */
async function takeBackIndex({ checkout }: RunStorage, { from, to }: Range): Promise<void> {
  await moveIndex(checkout, { from: to, to: from }).catch((error) => {
    if (!(error instanceof Outdated)) throw error
  })
  await refreshIndex(checkout)
}

/** In the checkout, since only a rename within one disk is atomic. */
function stagingFolder({ checkout, folder }: RunStorage): string {
  return join(checkout, `.opencode-ultra-${basename(folder)}`)
}

type Staged = AsyncDisposable & {
  replace(): Promise<void>
  /** Puts the replaced files back, which takes no room on the disk. Gives the edits for which that failed. */
  takeBack(): Promise<Edit[]>
}

/** Writes every new file before any is replaced, so that a full disk shows while nothing has changed. */
async function stage(storage: RunStorage, edits: Edit[]): Promise<Staged> {
  const folder = stagingFolder(storage)
  const staged = new Map(edits.flatMap((edit, index) => (edit.to ? [[edit, join(folder, String(index))]] : [])))
  await using cleanUp = new AsyncDisposableStack()
  cleanUp.defer(() => rm(folder, { recursive: true, force: true }))
  // Removing files needs no room, so there a full disk costs only the links to the old ones.
  if (edits.length > 0)
    await Bun.write(join(folder, ".gitignore"), "*\n").catch((error) => staged.size > 0 && Promise.reject(error))
  for (const [{ to }, file] of staged) if (to) await restore(storage, to, file)
  const held = cleanUp.move()
  const replaced: [edit: Edit, original: string][] = []
  return {
    async replace() {
      const checks: (() => void)[] = []
      // Removals go first, since a new file may take the name of an old one or of its folder.
      for (const edit of [...edits.filter(({ to }) => !to), ...staged.keys()]) {
        const original = join(folder, `old-${replaced.length}`)
        const written = await replaceFile(storage.checkout, edit, staged.get(edit), original)
        replaced.push([edit, original])
        // A save that had opened the file before it was replaced goes to the old one.
        const check = (): void => {
          const now = lstatSync(original, { bigint: true, throwIfNoEntry: false })
          if (now && writeStampOf(now) !== written) throw new Outdated(`${edit.path} keeps changing.`)
        }
        check()
        checks.push(check)
      }
      for (const check of checks) check()
    },
    async takeBack() {
      const failed: Edit[] = []
      for (const [edit, original] of replaced.toReversed()) {
        const back = { path: edit.path, from: edit.to }
        await replaceFile(storage.checkout, back, edit.from && original).catch(() => failed.unshift(edit))
      }
      return failed
    },
    [Symbol.asyncDispose]: () => held.disposeAsync(),
  }
}

/**
 * Nothing is awaited between the last look at the file and its replacement. The old file stays under the name
 * `original`, and this gives its `writeStampOf` at that look.
 */
async function replaceFile(
  checkout: string,
  { path, from }: Edit,
  staged?: string,
  original?: string,
): Promise<string> {
  const target = join(checkout, path)
  const look = (): BigIntStats | undefined => lstatSync(target, { bigint: true, throwIfNoEntry: false })
  const stampOf = (stats?: BigIntStats): string => `${writeStampOf(stats)} ${stats?.ctimeNs}`
  const before = from && look()
  const isAsPlanned = from
    ? isSameContent(await contentOf(target), from) && stampOf(look()) === stampOf(before)
    : standingAt(checkout, path).length === 0
  if (!isAsPlanned) throw new Outdated(`${path} keeps changing.`)
  try {
    // On macOS a hard link would follow a symlink.
    if (original && from && from.mode !== LINK) linkSync(target, original)
  } catch {
    // Some disks have no hard links. The store has the bytes.
  }
  // Without `from`, only empty folders can be here.
  if (!from || !staged) rmSync(target, { recursive: !from, force: true })
  if (staged) {
    mkdirSync(dirname(target), { recursive: true })
    renameSync(staged, target)
  } else removeEmptyFolders(checkout, posix.dirname(path))
  return writeStampOf(before)
}

/** Changes with a write or with another file in its place, and not with a new link. */
function writeStampOf(stats: BigIntStats | undefined): string {
  return `${stats?.ino} ${stats?.size} ${stats?.mtimeNs}`
}

/** As git does. */
function removeEmptyFolders(checkout: string, folder: string): void {
  try {
    for (let each = folder; each !== "."; each = posix.dirname(each)) rmdirSync(join(checkout, each))
  } catch {
    // It holds other files.
  }
}
