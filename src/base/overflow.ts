import { mkdir, readdir, rm, stat, writeFile } from "node:fs/promises"
import { join } from "node:path"
import { clipEnds } from "./clip.ts"
import { messageOf } from "./errors.ts"
import { dataFolder } from "./paths.ts"

const KEEP_MS = 7 * 24 * 60 * 60 * 1000

let pruned: Promise<void> | undefined

/** Holds the whole of outputs that were cut, and copies of attachments. Agents may read it without a permission prompt. */
export function overflowFolder(): string {
  return dataFolder("output")
}

/** Text over `limit` keeps its start and end, with a note that says where the whole is. */
export async function boundText(text: string, limit: number): Promise<string> {
  if (text.length <= limit) return text
  const { head, tail, omitted } = clipEnds(text, limit)
  return `${head}\n[${omitted} characters left out. ${await keepWhole(text)}]\n${tail}`
}

/** Saves a text that is too long to show, and says where. */
export function keepWhole(text: string): Promise<string> {
  return keepFile(text, "txt").then(
    (path) => `The whole text is in ${path}`,
    (error) => `The whole text could not be saved: ${messageOf(error)}`,
  )
}

export async function keepFile(content: string | Uint8Array, ending: string): Promise<string> {
  const folder = overflowFolder()
  await mkdir(folder, { recursive: true, mode: 0o700 })
  pruned ??= prune(folder)
  await pruned
  const path = join(folder, `${Bun.hash(content).toString(36)}.${ending}`)
  await writeFile(path, content, { mode: 0o600 })
  return path
}

async function prune(folder: string): Promise<void> {
  const paths = (await readdir(folder)).map((name) => join(folder, name))
  // Settled, because another process may be pruning the same files.
  await Promise.allSettled(paths.map(async (path) => Date.now() - (await stat(path)).mtimeMs > KEEP_MS && rm(path)))
}
