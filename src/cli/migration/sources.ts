import { existsSync, readdirSync } from "node:fs"
import { basename, join } from "node:path"
import { configFolder } from "../../base/paths.ts"
import type { Project } from "../../base/project.ts"
import { configFile, readConfigFile } from "../../config/host-config.ts"
import { isTable } from "../../config/jsonc.ts"
import { hostFolders, pluginEntries } from "../../config/plugin-lists.ts"

const SLIM = "oh-my-opencode-slim"

/** In the order in which oh-my-opencode itself prefers them. */
const NAMES = ["oh-my-openagent", "oh-my-opencode", SLIM]

/** What the user's OpenCode config defines, and their old config may refer to. */
export type HostNames = { agents: string[]; servers: string[] }

/** The project's, or with no project the user's. */
export function settingsFolder(project?: Project): string {
  return project ? join(project.root, ".opencode") : configFolder()
}

export function isSlim(name: string): boolean {
  return name.includes(SLIM)
}

/** Their config files in one folder. That of the plugin which OpenCode's config lists comes first. */
export function theirFiles(project?: Project): string[] {
  const files = NAMES.flatMap((name) => [`${name}.jsonc`, `${name}.json`])
    .map((name) => join(settingsFolder(project), name))
    .filter(existsSync)
  if (files.length < 2) return files
  const usesSlim = pluginEntries("opencode", visibleFolders(project)).some(({ name }) => isSlim(name))
  return usesSlim ? files.toSorted((a, b) => Number(isSlim(basename(b))) - Number(isSlim(basename(a)))) : files
}

/** A sentence for each folder that has a config of theirs and none of ours. */
export function migrationOffers(project: Project): string[] {
  return [undefined, project].flatMap((scope) => {
    const [file] = theirFiles(scope)
    if (!file || existsSync(configFile("opencode-ultra", settingsFolder(scope)))) return []
    return `${file} is not read by this plugin. "opencode-ultra migrate${scope ? " --project" : ""}" carries it over.`
  })
}

export function hostNames(project?: Project): HostNames {
  const folders = visibleFolders(project)
  const configs = folders.flatMap((folder) =>
    ["opencode.json", "opencode.jsonc"].map((name) => readConfigFile(join(folder, name))),
  )
  const keysOf = (table: unknown): string[] => Object.keys(isTable(table) ? table : {})
  const agentFiles = [configFolder(), settingsFolder(project)]
    .flatMap((folder) => [join(folder, "agent"), join(folder, "agents")])
    .filter(existsSync)
    .flatMap((folder) => readdirSync(folder).filter((name) => name.endsWith(".md")))
  return {
    agents: [
      ...configs.flatMap(({ agent, agents }) => [...keysOf(agent), ...keysOf(agents)]),
      ...agentFiles.map((name) => basename(name, ".md")),
    ],
    servers: configs.flatMap(({ mcp }) => keysOf(isTable(mcp) && isTable(mcp.servers) ? mcp.servers : mcp)),
  }
}

function visibleFolders(project?: Project): string[] {
  return [...hostFolders(), ...(project ? hostFolders(project) : [])]
}
