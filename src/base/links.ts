import { constants, copyFileSync, statSync, symlinkSync } from "node:fs"
import { dirname, resolve } from "node:path"
import { codeOf } from "./errors.ts"

/** Outside Developer Mode, Windows allows only a junction, which is for folders. A file is then copied. */
export function linkOrCopy(
  target: string,
  path: string,
  { source = resolve(dirname(path), target), link = symlinkSync } = {},
): void {
  const isFolder = isFolderAt(source)
  try {
    link(target, path, isFolder ? "junction" : "file")
  } catch (error) {
    if (codeOf(error) !== "EPERM" || isFolder) throw error
    copyFileSync(source, path, constants.COPYFILE_EXCL)
  }
}

/** A link may lead nowhere, or round in a circle. */
function isFolderAt(path: string): boolean {
  try {
    return statSync(path).isDirectory()
  } catch {
    return false
  }
}
