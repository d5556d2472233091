import { realpath } from "node:fs/promises"
import { homedir } from "node:os"
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path"

/** OpenCode's own config folder. It uses this on Windows too, whatever APPDATA says. */
export function configFolder(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode")
}

/** Where the user's own config may be. A later folder wins. */
export function usersFolders(): string[] {
  const named = process.env.OPENCODE_CONFIG_DIR
  return [...new Set([configFolder(), ...(named ? [resolve(named)] : [])])]
}

export function dataFolder(...parts: string[]): string {
  return join(process.env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "opencode-ultra", ...parts)
}

/** Holds a pool of workspaces for each checkout. */
export function workspacesFolder(): string {
  return dataFolder("workspaces")
}

/** The private store. Each run has a folder in it, for its snapshots, its work and the user's saved files. */
export function storeFolder(...parts: string[]): string {
  return dataFolder("store", ...parts)
}

/** Holds what the gate said of the trees that it ran on. */
export function resultsFolder(): string {
  return dataFolder("results")
}

/** A file or folder shipped with the package. */
export function packagePath(...parts: string[]): string {
  return join(import.meta.dir, "..", "..", ...parts)
}

/** Compares the text of two absolute paths; resolve symlinks first where they matter. A folder is inside itself. */
export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path)
  return route.split(sep)[0] !== ".." && !isAbsolute(route)
}

/** Resolves the symlinks in as much of the path as exists. */
export function realPathOf(path: string): Promise<string> {
  return realpath(path).catch(async () =>
    dirname(path) === path ? path : join(await realPathOf(dirname(path)), basename(path)),
  )
}
