import { existsSync, realpathSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import { fileURLToPath } from "node:url"
import { configFolder } from "../base/paths.ts"
import type { Project } from "../base/project.ts"
import { absolutePath } from "./file-paths.ts"
import { type ConfigName, pluginSpecs, readConfigFile } from "./host-config.ts"

/** One entry of a plugin list. `folder` is where it points, if it is a path. */
export type PluginEntry = {
  file: string
  key: "plugin" | "plugins"
  index: number
  spec: string
  name: string
  folder?: string
}

/** The folders whose config OpenCode reads: the project's, or with no project the user's. */
export function hostFolders(project?: Project): string[] {
  return project ? [project.root, join(project.root, ".opencode")] : [configFolder()]
}

export function pluginEntries(name: ConfigName, folders: string[]): PluginEntry[] {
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

export function folderOf(spec: string, base: string): string | undefined {
  if (!/^(file:|[./~]|[a-z]:[\\/])/i.test(spec)) return undefined
  const path = absolutePath(spec.startsWith("file:///") ? fileURLToPath(spec) : spec.replace(/^file:/, ""), base)
  return existsSync(path) ? realpathSync(path) : path
}

/** From the folder's manifest where there is one, else from a spec such as `name@1.2`, `name-1.2.0.tgz` or a git URL. */
export function packageName(spec: string, folder?: string): string {
  const manifestFile = folder && join(folder, "package.json")
  if (manifestFile && existsSync(manifestFile)) return String(readConfigFile(manifestFile).name)
  const named = /^((?:@[\w.-]+\/)?\w[\w.-]*)(?:@(?![\w.-]+:\w+\/)|$)/.exec(spec)?.[1]
  return named ?? basename(spec.replace(/#.*/, "")).replace(/(-\d[\w.-]*)?\.tgz$|\.git$/, "")
}
