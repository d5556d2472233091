// Saves, restores and merges files byte for byte. Git's blobs lack what filters strip, line ends and all of the mode but one bit.
import { constants } from "node:fs"
import { chmod, copyFile, lstat, mkdir, readFile, readlink, rename, symlink, writeFile } from "node:fs/promises"
import { join } from "node:path"
import { tryGit } from "../git/git.ts"
import { type RunStorage, scratchIn } from "../git/store.ts"
import type { Content } from "../run/task.ts"

export const LINK = 0o120000
const EXECUTABLE = 0o111
/** Merging a file holds it in memory three times over. */
const MAX_MERGED_BYTES = 32 * 2 ** 20

/** Undefined where there is neither a file nor a link. */
export async function contentOf(path: string): Promise<Content | undefined> {
  const stats = await lstat(path).catch(() => undefined)
  const hasher = new Bun.CryptoHasher("sha256")
  if (stats?.isSymbolicLink()) return { hash: hasher.update(await readlink(path)).digest("hex"), mode: LINK }
  if (!stats?.isFile()) return undefined
  for await (const chunk of Bun.file(path).stream()) hasher.update(chunk)
  return { hash: hasher.digest("hex"), mode: stats.mode & 0o7777 }
}

/** Copies a file into the store. The copy is what is hashed, since the user may be saving the file. */
export async function save(storage: RunStorage, path: string): Promise<Content | undefined> {
  const stats = await lstat(path).catch(() => undefined)
  if (!stats?.isFile() && !stats?.isSymbolicLink()) return undefined
  const copy = savedFile(storage, crypto.randomUUID())
  await mkdir(savedFile(storage, ""), { recursive: true, mode: 0o700 })
  await (stats.isFile() ? copyFile(path, copy, constants.COPYFILE_FICLONE) : writeFile(copy, await readlink(path)))
  await chmod(copy, 0o600)
  const { hash } = (await contentOf(copy)) as Content
  await rename(copy, savedFile(storage, hash))
  return { hash, mode: stats.isFile() ? stats.mode & 0o7777 : LINK }
}

/** Writes saved content to a path where nothing is. */
export async function restore(storage: RunStorage, { hash, mode }: Content, path: string): Promise<void> {
  if (mode === LINK) return symlink(await readFile(savedFile(storage, hash), "utf8"), path)
  await copyFile(savedFile(storage, hash), path, constants.COPYFILE_FICLONE)
  await chmod(path, mode)
}

export function isSameContent(one: Content | undefined, other: Content | undefined): boolean {
  return one?.hash === other?.hash && one?.mode === other?.mode
}

/** Makes the change from `base` to `theirs` in the user's `real` file: a three-way merge of bytes and mode. */
export async function mergeContents(
  storage: RunStorage,
  real: Content | undefined,
  base: Content | undefined,
  theirs: Content | undefined,
): Promise<Content | undefined | "conflict"> {
  const isLike = (other: Content | undefined): boolean =>
    real?.hash === other?.hash && (real?.mode === LINK) === (other?.mode === LINK)
  if (!real || !base || !theirs || [real, base, theirs].some(({ mode }) => mode === LINK))
    return isLike(base) ? theirs : isLike(theirs) ? real : "conflict"
  const hash = isLike(base)
    ? theirs.hash
    : base.hash === theirs.hash
      ? real.hash
      : await mergeText(storage, real, base, theirs)
  return hash ? { hash, mode: mergeModes(real.mode, base.mode, theirs.mode) } : "conflict"
}

/** A file that becomes executable does so for those who may read it. */
function mergeModes(real: number, base: number, theirs: number): number {
  if (real === base) return theirs
  if ((base & 0o100) === (theirs & 0o100)) return real
  return theirs & 0o100 ? real | ((real & 0o444) >> 2) : real & ~EXECUTABLE
}

async function mergeText(storage: RunStorage, ...sides: [Content, Content, Content]): Promise<string | undefined> {
  const files = sides.map(({ hash }) => savedFile(storage, hash))
  if (files.some((file) => Bun.file(file).size > MAX_MERGED_BYTES)) return undefined
  // One character a byte, whatever the encoding.
  const texts = await Promise.all(files.map((file) => readFile(file, "latin1")))
  const [real = "", base = "", theirs = ""] = texts
  if (texts.some((text) => text.includes("\0"))) return undefined
  const keepsLineEnds = base.includes("\r\n") === theirs.includes("\r\n")
  const plain = texts.map((text) => (keepsLineEnds ? text.replaceAll("\r\n", "\n") : text))

  await using scratch = await scratchIn(storage)
  const names = ["real", "base", "theirs"]
  const result = join(scratch.path, "real")
  let merged = plain[2] as string
  if (plain[0] !== plain[1]) {
    await Promise.all(names.map((name, index) => writeFile(join(scratch.path, name), plain[index] ?? "", "latin1")))
    if (!(await tryGit(scratch.path, ["merge-file", "-q", ...names])).ok) return undefined
    merged = await readFile(result, "latin1")
  }
  await writeFile(result, keepsLineEnds ? withLineEndsOf(real, merged) : merged, "latin1")
  return (await save(storage, result))?.hash
}

/** Each line ends as it did in `real`, and a new one as most do there. */
function withLineEndsOf(real: string, text: string): string {
  const lines = real.split("\n").slice(0, -1)
  const usual = lines.filter((line) => line.endsWith("\r")).length * 2 > lines.length ? "\r" : ""
  const earlier = Map.groupBy(lines.reverse(), (line) => line.replace(/\r$/, ""))
  const merged = text.split("\n")
  const last = merged.pop() ?? ""
  return [...merged.map((line) => earlier.get(line)?.pop() ?? line + usual), last].join("\n")
}

export function savedFile({ folder }: RunStorage, hash: string): string {
  return join(folder, "saved", hash)
}
