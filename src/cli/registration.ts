import { existsSync, realpathSync } from "node:fs"
import { dirname, join, relative, sep } from "node:path"
import manifest from "../../package.json"
import { configFolder, isInside, packagePath } from "../base/paths.ts"
import type { Project } from "../base/project.ts"
import { type ConfigName, configFile, type Edit, readConfigFile, replacedPlugins } from "../config/host-config.ts"
import { isTable } from "../config/jsonc.ts"
import { folderOf, hostFolders, type PluginEntry, packageName, pluginEntries } from "../config/plugin-lists.ts"

export type Change = { file: string; edit: Edit; summary: string }

export function isOurs(entry: PluginEntry): boolean {
  return entry.name === manifest.name
}

/** The lists that must name the package. OpenCode 1 finds a terminal UI only through `tui.json`. */
export function listsToJoin(): ConfigName[] {
  return "./tui" in manifest.exports ? ["opencode", "tui"] : ["opencode"]
}

/** What leaves this copy of the package registered exactly once, under the key that both hosts read. */
export function installChanges(project?: Project): Change[] {
  const folders = hostFolders(project)
  const stale = copiedByV2(project).filter((entry) => isOurs(entry) && entry.folder !== packagePath())
  const changes = listsToJoin().flatMap((name): Change[] => {
    const ours = pluginEntries(name, folders).filter(isOurs)
    const current = ours.find((entry) => entry.key === "plugin" && entry.folder === packagePath())
    const removals = removing(ours.filter((entry) => entry !== current))
    if (current) return removals
    const candidates = folders.map((folder) => configFile(name, folder))
    const file = candidates.find((path) => existsSync(path)) ?? (candidates[0] as string)
    const spec = specFor(dirname(file), project?.root ?? configFolder())
    const kept = replacedPlugins(file)
      .filter((other) => packageName(other.spec, folderOf(other.spec, dirname(file))) !== manifest.name)
      .map(({ entry, spec }) => ({
        file,
        edit: { path: ["plugin"], append: entry },
        summary: `copy "${withoutCredentials(spec)}" from config.json, whose list this one replaces`,
      }))
    return [...removals, ...kept, { file, edit: { path: ["plugin"], append: spec }, summary: `add "${spec}"` }]
  })
  return [...changes, ...removing(stale)]
}

export function uninstallChanges(project?: Project): Change[] {
  const folders = hostFolders(project)
  return removing(
    [...pluginEntries("opencode", folders), ...pluginEntries("tui", folders), ...copiedByV2(project)].filter(isOurs),
  )
}

/** OpenCode 2 copies the user's `tui.json` into `cli.json` when it first starts. */
function copiedByV2(project?: Project): PluginEntry[] {
  return project ? [] : pluginEntries("cli", [configFolder()])
}

/**
 * OpenCode 1 runs npm's installer in the config folder, which turns a package added by path into a link to that path
 * and drops its dependencies. The checkout then needs its own.
 */
export function checkoutWarning(): string | undefined {
  const { dependencies } = readConfigFile(join(configFolder(), "package.json"))
  const spec = isTable(dependencies) ? dependencies[manifest.name] : undefined
  const folder = typeof spec === "string" ? folderOf(spec, configFolder()) : undefined
  if (!folder || !existsSync(join(folder, "package.json")) || existsSync(join(folder, "node_modules"))) return undefined
  return `Run "npm ci --omit=dev" in ${folder}: OpenCode 1 may load the plugin from there, and it has no dependencies.`
}

/** Last first, so that no removal shifts the index of another. */
function removing(entries: PluginEntry[]): Change[] {
  return entries.toReversed().map(({ file, key, index, spec }) => ({
    file,
    edit: { path: [key], removeAt: index },
    summary: `remove "${withoutCredentials(spec)}"`,
  }))
}

function withoutCredentials(spec: string): string {
  return spec.replace(/\/\/[^/@]+@/, "//")
}

/**
 * Always a path, because OpenCode would fetch a bare name from the registry. It is relative where the package moves
 * with the config, so that the file works on another machine.
 */
function specFor(from: string, movesWith: string): string {
  // The config folder is often a symlink into someone's dotfiles.
  const home = existsSync(movesWith) ? realpathSync(movesWith) : movesWith
  if (!isInside(home, packagePath())) return packagePath()
  const path = join(relative(from, movesWith), relative(home, packagePath())).replaceAll(sep, "/")
  return path.startsWith("../") ? path : `./${path}`
}
