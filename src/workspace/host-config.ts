// OpenCode reads its config and instructions again in a workspace, where it would miss what git does not have.
import { existsSync, lstatSync, readFileSync, readlinkSync, rmSync } from "node:fs"
import { mkdir } from "node:fs/promises"
import { homedir } from "node:os"
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path"
import { parse } from "jsonc-parser"
import { linkOrCopy } from "../base/links.ts"
import { configFolder, isInside, realPathOf } from "../base/paths.ts"
import type { Project } from "../base/project.ts"
import { pluginSpecs } from "../config/host-config.ts"
import { isTable, type Table } from "../config/jsonc.ts"
import { gitList, tryGit } from "../git/git.ts"
import type { Choice } from "./environment/choice.ts"
import { namesIn, relativePath } from "./environment/files.ts"
import { INSTRUCTIONS } from "./environment/names.ts"
import { foldersUp, holds } from "./paths.ts"

const PLAIN_CONFIGS = ["opencode.json", "opencode.jsonc"]
const CONFIGS = [...PLAIN_CONFIGS, ...PLAIN_CONFIGS.map((name) => join(".opencode", name))]
const EXTENSIONS = ["agent", "plugin", "tool"].flatMap((kind) => [`.opencode/${kind}`, `.opencode/${kind}s`])
const SKILLS = [".opencode/skill", ".opencode/skills", ".claude/skills", ".agents/skills"]

/** Absolute paths. */
type Shared = { target: string; link: string; isConfig?: boolean }

/**
 * Links the user's config, agents and plugins into a workspace, and gives their names there. They are not copied,
 * because a config may hold keys.
 */
export async function linkHostConfig(project: Project, workspace: string): Promise<string[]> {
  const shared = sharedPaths(project, workspace)
  const placed: string[] = []
  for (const { target, link, isConfig } of shared.filter(({ link }) => isInside(workspace, link))) {
    const name = relativePath(workspace, link)
    if (existsSync(link)) {
      const isOwn = !isLinked(link, target)
      if (isOwn && (!isConfig || readFileSync(link).equals(readFileSync(target)))) continue
      // Git refuses when the file is not tracked, and then has no reason to restore it either.
      if (isConfig) await tryGit(workspace, ["update-index", "--skip-worktree", "--", name])
    }
    await mkdir(dirname(link), { recursive: true })
    place({ target, link })
    placed.push(name)
  }
  linkInPool(dirname(workspace), [
    ...shared.filter(({ link }) => !isInside(workspace, link)),
    ...above(project, workspace),
  ])
  return placed
}

/** The links that are in place. They stay between tasks, or OpenCode 2 would see its config go and come. */
export function hostConfigLinks(project: Project, workspace: string): string[] {
  return sharedPaths(project, workspace)
    .filter(({ link, target }) => isInside(workspace, link) && isLinked(link, target))
    .map(({ link }) => relativePath(workspace, link))
}

/** The user's skills and instructions that a workspace's commit lacks. They are copied, since a child works with them. */
export async function uncommittedSkills(project: Project, workspace: string): Promise<Choice[]> {
  const { root, checkout = root } = project
  const folders = foldersInCheckout(project)
  const configs = [...within(folders, CONFIGS), ...within([configFolder()], PLAIN_CONFIGS)]
  // A search of the whole checkout would take in all that is installed.
  const globs = configs
    .flatMap((config) => settingsIn(config).instructions ?? [])
    .filter(
      (glob): glob is string => typeof glob === "string" && !isAbsolute(glob) && !/^(\*\*|~|\.\.|\w+:)/.test(glob),
    )
  const matching = (glob: string): string[] =>
    folders.flatMap((cwd) => [...new Bun.Glob(glob).scanSync({ cwd, dot: true, absolute: true })])
  const found = [
    ...within(folders, SKILLS).flatMap(entriesOf),
    ...within(folders, INSTRUCTIONS),
    ...globs.flatMap(matching),
  ]
  const paths = [...new Set(found)]
    .filter((path) => isInside(checkout, path))
    .map((path) => relativePath(checkout, path))
  if (paths.length === 0) return []
  const tracked = await gitList(workspace, [
    "--literal-pathspecs",
    "ls-files",
    "-z",
    "--",
    ...new Set(paths.map(topOf)),
  ])
  const lacking = paths.filter((path) => !tracked.some((file) => holds(path, file) || holds(file, path)))
  return Promise.all(
    lacking.map(async (path) => ({ path, kind: "skill" as const, source: await realPathOf(join(checkout, path)) })),
  )
}

/** Git may track a link in place of a folder above. */
function topOf(path: string): string {
  return path.split("/")[0] as string
}

function sharedPaths(project: Project, workspace: string): Shared[] {
  const { root, checkout = root } = project
  const folders = foldersInCheckout(project)
  const counterpart = (target: string): Shared => ({ target, link: join(workspace, relative(checkout, target)) })
  const configs = within(folders, CONFIGS).map((target) => ({ ...counterpart(target), isConfig: true }))
  // A folder that git has may still hold files that it has not.
  const extensions = within(folders, EXTENSIONS).flatMap((folder) =>
    lstatSync(counterpart(folder).link, { throwIfNoEntry: false })?.isDirectory() ? entriesOf(folder) : [folder],
  )
  return [...configs, ...extensions.map(counterpart), ...configs.flatMap(namedBy)]
}

/**
 * OpenCode 2 also reads the folders above a checkout, and its instructions as far up as the home folder. Those above
 * a workspace are others, and only the pool is this project's alone. So the nearest of each name is linked there.
 */
function above({ root, checkout = root }: Project, workspace: string): Shared[] {
  const folders = foldersUp(dirname(checkout)).filter((folder) => !isInside(folder, workspace) && folder !== homedir())
  const names = [".opencode", ".claude", ".agents", ...(isInside(homedir(), checkout) ? ["AGENTS.md"] : [])]
  const inPool = (target: string, name: string): Shared => ({ target, link: join(dirname(workspace), name) })
  const others = names.flatMap((name) =>
    within(folders, [name])
      .slice(0, 1)
      .map((target) => inPool(target, name)),
  )
  // The host reads both spellings, the second over the first.
  const plain = within(folders.toReversed(), PLAIN_CONFIGS).slice(-2)
  const configs = plain.map((target, index) => inPool(target, PLAIN_CONFIGS[index] as string))
  return [...others, ...configs, ...configs.flatMap(namedBy)]
}

/** The files that a config names by a relative path, which the host reads from beside the link. */
function namedBy({ target, link }: Shared): Shared[] {
  const files = [...readFileSync(target, "utf8").matchAll(/\{file:([^}~][^}]*)\}/g)].map(([, path = ""]) => path)
  const settings = settingsIn(target)
  const plugins = [...pluginSpecs(settings), ...pluginSpecs(settings, "plugins")].filter((spec) => spec.startsWith("."))
  return [...files.filter((path) => !isAbsolute(path)), ...plugins]
    .map((path) => ({ target: resolve(dirname(target), path), link: resolve(dirname(link), path) }))
    .filter(({ target }) => existsSync(target))
}

/** Leaves just these links in the pool. One that would lie deeper is made by linking the folder that holds it. */
function linkInPool(pool: string, shared: Shared[]): void {
  const wanted = new Map<string, string>()
  for (const { link, target } of shared.filter(({ link }) => link !== pool && isInside(pool, link))) {
    const [name = "", ...deeper] = relative(pool, link).split(sep)
    wanted.set(join(pool, name), resolve(target, ...deeper.map(() => "..")))
  }
  const statsOf = (path: string): ReturnType<typeof lstatSync> => lstatSync(path, { throwIfNoEntry: false })
  for (const path of namesIn(pool).map((name) => join(pool, name)))
    if (!wanted.has(path) && statsOf(path)?.isSymbolicLink()) rmSync(path, { force: true })
  for (const [link, target] of wanted) if (!statsOf(link)?.isDirectory()) place({ link, target })
}

function place({ target, link }: Shared): void {
  if (isLinked(link, target)) return
  rmSync(link, { force: true })
  try {
    linkOrCopy(target, link)
  } catch (error) {
    if (!isLinked(link, target)) throw error
  }
}

/** The host fills in `{env:…}` and `{file:…}` before it parses, so they may stand without quotes. */
function settingsIn(config: string): Table {
  const settings: unknown = parse(readFileSync(config, "utf8").replace(/\{(env|file):[^}]+\}/g, "0"))
  return isTable(settings) ? settings : {}
}

/** From the folder that the user opened up to the top. */
function foldersInCheckout({ directory, root, checkout = root }: Project): string[] {
  return foldersUp(directory).filter((folder) => isInside(checkout, folder))
}

function within(folders: string[], names: string[]): string[] {
  return folders.flatMap((folder) => names.map((name) => join(folder, name))).filter((path) => existsSync(path))
}

function entriesOf(folder: string): string[] {
  return within([folder], namesIn(folder))
}

function isLinked(link: string, target: string): boolean {
  return Boolean(lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink()) && readlinkSync(link) === target
}
