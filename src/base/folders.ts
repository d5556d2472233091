import { chmod, lstat, mkdir, readdir, rm } from "node:fs/promises"
import { join } from "node:path"
import { codeOf } from "./errors.ts"

/** Leaves a real, empty folder at this path, but for the entries named in `except`. It never follows a link. */
export async function emptyFolder(folder: string, except: string[] = []): Promise<void> {
  const found = await lstat(folder).catch(() => undefined)
  if (found && !found.isDirectory()) await rm(folder)
  await mkdir(folder, { recursive: true })
  const names = (await readdir(folder)).filter((name) => !except.includes(name))
  await Promise.all(names.map((name) => removeTree(join(folder, name))))
}

/** Removes read-only folders too, such as Go's module cache makes. */
export async function removeTree(path: string): Promise<void> {
  const remove = (): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 3 })
  await remove().catch(async (error) => {
    if (codeOf(error) !== "EACCES") throw error
    await makeWritable(path)
    await remove()
  })
}

export async function sizeOf(path: string): Promise<number> {
  const found = await lstat(path).catch(() => undefined)
  if (!found?.isDirectory()) return found?.size ?? 0
  const sizes = await Promise.all((await readdir(path)).map((name) => sizeOf(join(path, name))))
  return sizes.reduce((sum, size) => sum + size, 0)
}

async function makeWritable(folder: string): Promise<void> {
  await chmod(folder, 0o700)
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) await makeWritable(join(folder, entry.name))
  }
}
