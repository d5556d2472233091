import { statSync } from "node:fs"
import { codeOf } from "../base/errors.ts"
import { usersFolders } from "../base/paths.ts"
import type { Project } from "../base/project.ts"
import { configLayers, loadSettings, PROFILE_VARIABLE, type Settings } from "./load.ts"

type Cached = { settings: Settings; watched: string[]; stamp: string }

const cache = new Map<string, Cached>()
const switches = new Map<string, string>()

/** Cheap to call often: it reads again only when a file or the chosen profile changed. Never throws. */
export function currentSettings(project: Project): Settings {
  const cached = cache.get(project.root)
  if (cached && cached.stamp === stampOf(project, cached.watched)) return cached.settings

  const files = configLayers(project).map((layer) => layer.file)
  // Stamped before reading, so that a save in between is noticed by the next call.
  const stamp = stampOf(project, files)
  const name = switches.get(project.repository)
  const settings = loadSettings(project, name ? { name, by: "/profile" } : undefined)
  const { namedFiles } = settings
  cache.set(project.root, { settings, watched: [...files, ...namedFiles], stamp: stamp + versionsOf(namedFiles) })
  return settings
}

/** Holds for the repository and its worktrees until the process ends. */
export function switchProfile(project: Project, name: string): void {
  switches.set(project.repository, name)
}

function stampOf(project: Project, files: string[]): string {
  const { [PROFILE_VARIABLE]: profile } = process.env
  return `${switches.get(project.repository)} ${profile} ${usersFolders()}${versionsOf(files)}`
}

function versionsOf(files: string[]): string {
  return files.map((file) => `\n${versionOf(file)}`).join("")
}

function versionOf(file: string): string | undefined {
  try {
    const stats = statSync(file, { throwIfNoEntry: false })
    return stats && `${stats.ino} ${stats.size} ${stats.ctimeMs}`
  } catch (error) {
    return codeOf(error)
  }
}
