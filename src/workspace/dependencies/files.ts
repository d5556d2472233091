import { join, posix } from "node:path"
import { type GitOptions, tryGit } from "../../git/git.ts"
import type { Files } from "./types.ts"

export function onDisk(top: string): Files {
  return async (path) => {
    const file = Bun.file(join(top, path))
    return (await file.exists()) ? file.text() : undefined
  }
}

export function atCommit(repository: string, commit: string, options?: GitOptions): Files {
  return async (path) => {
    const { ok, stdout } = await tryGit(repository, ["cat-file", "blob", `${commit}:${path}`], options)
    return ok ? stdout : undefined
  }
}

/** The first of these folders that has one of these files. */
export async function firstWith(files: Files, folders: string[], names: string[]): Promise<string | undefined> {
  for (const folder of folders) {
    for (const name of names) if ((await files(posix.join(folder, name))) !== undefined) return folder
  }
  return undefined
}

/** Manifests in such folders describe something other than the project that the checks run in. */
export function isSample(path: string): boolean {
  return /(^|\/)(docs?|examples?|samples?|templates?|(__)?fixtures?(__)?|testdata|node_modules|vendor)\//.test(path)
}
