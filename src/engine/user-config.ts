import { existsSync, readFileSync } from "node:fs"
import { mkdir, rm, symlink } from "node:fs/promises"
import { dirname, join, relative } from "node:path"
import { isInside } from "../base/paths.ts"
import type { Project } from "../base/project.ts"
import { pluginSpecs, readConfigFile } from "../config/host-config.ts"
import { git } from "../git/git.ts"

const CONFIGS = ["opencode.json", "opencode.jsonc"].flatMap((name) => [name, join(".opencode", name)])
const EXTENSIONS = ["agent", "plugin", "tool", "skill"].flatMap((kind) => [kind, `${kind}s`])

/**
 * OpenCode reads the project's config again in a worktree, where it would miss what the user has not committed: their
 * agents, or this plugin's own registration. These are links, not copies, because a config may hold keys.
 */
export async function linkUserConfig({ root, checkout = root }: Project, worktree: string): Promise<void> {
  const counterpart = (path: string): string => join(worktree, relative(checkout, path))
  const configs = CONFIGS.map((name) => join(root, name)).filter((path) => existsSync(path))
  const localPlugins = configs.flatMap((config) =>
    pluginSpecs(readConfigFile(config)).flatMap((spec) => (spec.startsWith(".") ? [join(dirname(config), spec)] : [])),
  )

  for (const path of [...configs, ...EXTENSIONS.map((name) => join(root, ".opencode", name)), ...localPlugins]) {
    const link = counterpart(path)
    if (!existsSync(path) || !isInside(checkout, path)) continue
    if (existsSync(link)) {
      if (!configs.includes(path) || readFileSync(link).equals(readFileSync(path))) continue
      await git(worktree, ["update-index", "--skip-worktree", "--", link])
      await rm(link)
    }
    await mkdir(dirname(link), { recursive: true })
    await symlink(path, link)
  }
}
