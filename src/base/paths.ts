import { accessSync, constants, existsSync, realpathSync } from "node:fs"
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

/**
 * Holds a pool of workspaces for each checkout. Its path has no hidden folder, since file servers, globs and watchers
 * pass over all that lies in one. Nor is it a shared one such as /var/tmp, where anyone could put the `node_modules`
 * or the OpenCode config that is found from a workspace.
 */
export function workspacesFolder(): string {
  const [usual, home] = [dataFolder("workspaces"), process.env.HOME || homedir()]
  return isHidden(usual) && !isHidden(home) && canAccess(home, constants.W_OK) ? workspacesUnder(home) : usual
}

export function workspacesUnder(home: string, platform = process.platform): string {
  if (platform === "darwin") return join(home, "Library", "opencode-ultra", "workspaces")
  if (platform === "win32") return join(home, "AppData", "Local", "opencode-ultra", "workspaces")
  return join(home, "opencode-ultra-workspaces")
}

/** With the one in the data folder, where earlier releases left theirs, perhaps with unsaved work. */
export function allWorkspacesFolders(): string[] {
  return [...new Set([workspacesFolder(), dataFolder("workspaces")])]
}

/** All that the plugin keeps lies in these. */
export function ownFolders(): string[] {
  return [dataFolder(), ...allWorkspacesFolders()]
}

/** Goes by the real path, which is the one that a workspace's programs see. */
function isHidden(path: string): boolean {
  if (existsSync(path)) return realpathSync(path).includes(`${sep}.`)
  return basename(path).startsWith(".") || (dirname(path) !== path && isHidden(dirname(path)))
}

/** `mode` is one of `fs.constants`, such as `W_OK`. */
export function canAccess(path: string, mode: number): boolean {
  try {
    accessSync(path, mode)
    return true
  } catch {
    return false
  }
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
