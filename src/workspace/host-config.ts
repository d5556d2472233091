import { existsSync, lstatSync, readFileSync, readlinkSync } from "node:fs"
import { mkdir, rm, symlink } from "node:fs/promises"
import { dirname, join } from "node:path"
import { isInside, realPathOf } from "../base/paths.ts"
import type { Project } from "../base/project.ts"
import { pluginSpecs, readConfigFile } from "../config/host-config.ts"
import { gitList, tryGit } from "../git/git.ts"
import type { Choice } from "./environment/choice.ts"
import { namesIn, relativePath } from "./environment/files.ts"
import { holds } from "./paths.ts"

const CONFIGS = ["opencode.json", "opencode.jsonc"].flatMap((name) => [name, join(".opencode", name)])
const EXTENSIONS = ["agent", "plugin", "tool"].flatMap((kind) => [kind, `${kind}s`])

/** `name` is relative to the top of the checkout, with `/`. */
type Shared = { name: string; target: string; link: string; isConfig: boolean }

/**
 * OpenCode reads the project's config again in a workspace, where it would miss what the user has not committed: their
 * agents, or this plugin's own registration. These are links, not copies, because a config may hold keys.
 */
export async function linkHostConfig(project: Project, workspace: string): Promise<string[]> {
  for (const { name, target, link, isConfig } of sharedPaths(project, workspace)) {
    if (existsSync(link)) {
      if (!isConfig || (!isLinked(link, target) && readFileSync(link).equals(readFileSync(target)))) continue
      // Git refuses when the file is not tracked, and then has no reason to restore it either.
      await tryGit(workspace, ["update-index", "--skip-worktree", "--", name])
      if (isLinked(link, target)) continue
    }
    await rm(link, { force: true })
    await mkdir(dirname(link), { recursive: true })
    await symlink(target, link)
  }
  return hostConfigLinks(project, workspace)
}

/** The links that are in place. They stay between tasks, or OpenCode 2 would see its config go and come. */
export function hostConfigLinks(project: Project, workspace: string): string[] {
  return sharedPaths(project, workspace).flatMap(({ name, link, target }) => (isLinked(link, target) ? [name] : []))
}

/** The user's skills that a workspace's commit lacks. They are copied, not linked, since a child's shell works in them. */
export async function uncommittedSkills({ root, checkout = root }: Project, workspace: string): Promise<Choice[]> {
  const skills: Choice[] = []
  for (const folder of ["skill", "skills"].map((name) => join(root, ".opencode", name)).filter(existsSync)) {
    const top = relativePath(checkout, join(root, ".opencode"))
    const tracked = await gitList(workspace, ["--literal-pathspecs", "ls-files", "-z", "--", top])
    for (const skill of namesIn(folder)
      .map((name) => join(folder, name))
      .filter(existsSync)) {
      const path = relativePath(checkout, skill)
      if (tracked.some((file) => holds(path, file) || holds(file, path))) continue
      skills.push({ path, kind: "skill", source: await realPathOf(skill) })
    }
  }
  return skills
}

function sharedPaths({ root, checkout = root }: Project, workspace: string): Shared[] {
  const configs = CONFIGS.map((name) => join(root, name)).filter((path) => existsSync(path))
  const localPlugins = configs.flatMap((config) =>
    pluginSpecs(readConfigFile(config)).flatMap((spec) => (spec.startsWith(".") ? [join(dirname(config), spec)] : [])),
  )
  return [...configs, ...EXTENSIONS.map((name) => join(root, ".opencode", name)), ...localPlugins]
    .filter((target) => existsSync(target) && isInside(checkout, target))
    .map((target) => {
      const name = relativePath(checkout, target)
      return { name, target, link: join(workspace, name), isConfig: configs.includes(target) }
    })
}

function isLinked(link: string, target: string): boolean {
  return Boolean(lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink()) && readlinkSync(link) === target
}
