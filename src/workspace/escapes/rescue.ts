import { existsSync } from "node:fs"
import { cp, mkdir, rm } from "node:fs/promises"
import { join, sep } from "node:path"
import { git, pathInput } from "../../git/git.ts"
import { isSecretFile } from "../environment/names.ts"
import type { Sight } from "./sight.ts"

const FOLDER_NAME_LENGTH = 12

/**
 * Writes these files as they were at `before`, and gives where each went. A version's folder is named after its content
 * or its commit, so that no rescue replaces another, and two commands that notice one change share a file.
 */
export async function rescue(
  checkout: string,
  before: Sight,
  files: string[],
  to: string,
): Promise<Map<string, string>> {
  const rescued = new Map<string, string>()
  const folderOf = (id: string): string => join(to, id.slice(0, FOLDER_NAME_LENGTH))
  if (files.length > 0) await mkdir(to, { recursive: true, mode: 0o700 })
  for (const file of files) {
    const { hash, copy } = before.files.get(file) ?? {}
    if (!hash || !copy) continue
    const target = join(folderOf(hash), file)
    await cp(copy, target, { force: false })
    rescued.set(file, target)
  }
  const committed = files.filter((file) => !before.files.has(file) && !isSecretFile(file))
  if (before.head && committed.length > 0) {
    const folder = folderOf(before.head)
    const missing = committed.filter((file) => !existsSync(join(folder, file)))
    await checkOut(checkout, before.head, missing, folder)
    for (const file of committed) rescued.set(file, join(folder, file))
  }
  return rescued
}

async function checkOut(checkout: string, commit: string, files: string[], folder: string): Promise<void> {
  const index = `${folder}.index`
  const env = { GIT_INDEX_FILE: index }
  try {
    // A split index would put its shared half in the user's repository.
    await git(checkout, ["-c", "core.splitIndex=false", "read-tree", commit], { env })
    await git(checkout, ["checkout-index", "--force", `--prefix=${folder}${sep}`, "-z", "--stdin"], {
      env,
      ...pathInput(files),
    })
  } finally {
    await rm(index, { force: true })
  }
}
