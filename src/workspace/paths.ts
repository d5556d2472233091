// Paths as git spells them: relative to a top, which is "", and with "/".
import { dirname } from "node:path"

export function folderOf(path: string): string {
  const folder = dirname(path)
  return folder === "." ? "" : folder
}

/** The path itself, then each folder above it. For an absolute path, the last is the root. */
export function foldersUp(path: string): string[] {
  const folder = folderOf(path)
  return folder === path ? [path] : [path, ...foldersUp(folder)]
}

export function holds(folder: string, path: string): boolean {
  return folder === "" || path === folder || path.startsWith(`${folder}/`)
}

/** Whether any of many paths holds this one. */
export function isCovered(path: string, paths: Set<string>): boolean {
  return foldersUp(path).some((folder) => paths.has(folder))
}

/** What lies under a path of both lists. */
export function overlap(left: string[], right: string[]): string[] {
  const [inLeft, inRight] = [new Set(left), new Set(right)]
  return [...left.filter((path) => isCovered(path, inRight)), ...right.filter((path) => isCovered(path, inLeft))]
}

export function topmost(paths: string[]): string[] {
  const all = new Set(paths)
  return [...all].filter((path) => !isCovered(folderOf(path), all))
}

/** Those of the paths that lie in a folder, relative to that. */
export function below(folder: string, paths: string[]): string[] {
  const prefix = folder && `${folder}/`
  return paths.flatMap((path) => (path.startsWith(prefix) ? [path.slice(prefix.length)] : []))
}
