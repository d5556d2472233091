import { existsSync } from "node:fs"
import { basename, dirname, join, relative, resolve, sep } from "node:path"
import { fileURLToPath } from "node:url"
import manifest from "../../package.json"
import { configFolder, isInside, packagePath } from "../base/paths.ts"
import type { Project } from "../base/project.ts"
import { absolutePath } from "../config/file-paths.ts"
import { configFile, type Edit, pluginSpecs, readConfigFile } from "../config/host-config.ts"

/** One entry of a plugin list. `folder` is where it points, if it is a path. */
export type PluginEntry = {
  file: string
  key: "plugin" | "plugins"
  index: number
  spec: string
  name: string
  folder?: string
}

export type Change = { file: string; edit: Edit; summary: string }

/** The folders whose config OpenCode reads: the project's, or with no project the user's. */
export function hostFolders(project?: Project): string[] {
  return project ? [project.root, join(project.root, ".opencode")] : [configFolder()]
}

export function pluginEntries(name: "opencode" | "tui", folders: string[]): PluginEntry[] {
  const files = folders.flatMap((folder) => [join(folder, `${name}.json`), join(folder, `${name}.jsonc`)])
  return files.flatMap((file) => {
    const config = readConfigFile(file)
    return (["plugin", "plugins"] as const).flatMap((key) =>
      pluginSpecs(config, key).map((spec, index) => {
        const folder = folderOf(spec, dirname(file))
        return { file, key, index, spec, folder, name: packageName(spec, folder) }
      }),
    )
  })
}

export function isOurs(entry: PluginEntry): boolean {
  return entry.name === manifest.name
}

/** The lists that must name the package. OpenCode 1 finds a terminal UI only through `tui.json`. */
export function listsToJoin(): ("opencode" | "tui")[] {
  return "./tui" in manifest.exports ? ["opencode", "tui"] : ["opencode"]
}

/** What leaves this copy of the package registered exactly once, under the key that both hosts read. */
export function installChanges(project?: Project): Change[] {
  const folders = hostFolders(project)
  return listsToJoin().flatMap((name) => {
    const ours = pluginEntries(name, folders).filter(isOurs)
    const current = ours.find((entry) => entry.key === "plugin" && entry.folder === packagePath())
    const removals = removing(ours.filter((entry) => entry !== current))
    if (current) return removals
    const candidates = folders.map((folder) => configFile(name, folder))
    const file = candidates.find((path) => existsSync(path)) ?? (candidates[0] as string)
    const spec = specFor(dirname(file), project?.root ?? configFolder())
    return [...removals, { file, edit: { path: ["plugin"], append: spec }, summary: `add "${spec}"` }]
  })
}

export function uninstallChanges(project?: Project): Change[] {
  const folders = hostFolders(project)
  return removing([...pluginEntries("opencode", folders), ...pluginEntries("tui", folders)].filter(isOurs))
}

/** Last first, so that no removal shifts the index of another. */
function removing(entries: PluginEntry[]): Change[] {
  return entries.toReversed().map(({ file, key, index, spec }) => ({
    file,
    edit: { path: [key], removeAt: index },
    summary: `remove "${withoutCredentials(spec)}"`,
  }))
}

export function withoutCredentials(spec: string): string {
  return spec.replace(/\/\/[^/@]+@/, "//")
}

/**
 * Always a path, because OpenCode would fetch a bare name from the registry. It is relative where the package moves
 * with the config, so that the file works on another machine.
 */
function specFor(from: string, movesWith: string): string {
  if (!isInside(movesWith, packagePath())) return packagePath()
  const path = relative(from, packagePath()).replaceAll(sep, "/")
  return path.startsWith("../") ? path : `./${path}`
}

function folderOf(spec: string, base: string): string | undefined {
  if (spec.startsWith("file://")) return resolve(fileURLToPath(spec))
  return /^(file:|[./~]|[a-z]:[\\/])/i.test(spec) ? absolutePath(spec.replace(/^file:/, ""), base) : undefined
}

/** From the folder's manifest where there is one, else from a spec such as `name@1.2`, `name-1.2.0.tgz` or a git URL. */
function packageName(spec: string, folder?: string): string {
  const manifestFile = folder && join(folder, "package.json")
  if (manifestFile && existsSync(manifestFile)) return String(readConfigFile(manifestFile).name)
  const named = /^((?:@[\w.-]+\/)?\w[\w.-]*)(?:@(?![\w.-]+:\w+\/)|$)/.exec(spec)?.[1]
  return named ?? basename(spec.replace(/#.*/, "")).replace(/(-\d[\w.-]*)?\.tgz$|\.git$/, "")
}
