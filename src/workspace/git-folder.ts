import { existsSync, realpathSync } from "node:fs"
import { appendFile, cp, mkdir, readdir, writeFile } from "node:fs/promises"
import { homedir, tmpdir } from "node:os"
import { dirname, isAbsolute, join, resolve, sep } from "node:path"
import { emptyFolder } from "../base/folders.ts"
import { linkOrCopy } from "../base/links.ts"
import { git, gitList, type Identity, identityOf } from "../git/git.ts"
import { writeTrustedConfig } from "../git/trusted-config.ts"

/** A commit, and the branch to have it on. Without one, HEAD is detached. `objects` are folders of those that the user lacks. */
export type Head = { commit: string; branch?: string; objects?: string[] }

/** Nothing in a workspace may prompt, start a daemon or run the user's hooks, and every commit must leave a trace. */
const SETTINGS = {
  core: {
    bare: false,
    logAllRefUpdates: true,
    fsmonitor: false,
    splitIndex: false,
    ignoreStat: false,
    longpaths: true,
    safecrlf: false,
    sparseCheckoutCone: false,
  },
  index: { sparse: false },
  commit: { gpgSign: false },
  gc: { auto: 0 },
  maintenance: { auto: false },
  submodule: { recurse: false },
  lfs: { skipDownloadErrors: true },
}

/** An address at which git gives up, with "protocol '…' is not supported". */
const NO_PUSH = "a task never pushes: its changes are collected for it://"

/** What a workspace takes from one of the user's repositories. `own` and `common` are its git folders. */
export type Source = {
  source: string
  own: string
  common: string
  refs: string
  identity: Identity
  settings: string[]
}

export async function readSource(source: string): Promise<Source> {
  const [places, refs, identity, scoped] = await Promise.all([
    git(source, ["rev-parse", "--git-dir", "--git-common-dir"]),
    git(source, ["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes"]),
    identityOf(source),
    gitList(source, ["config", "-z", "--list", "--show-scope"]),
  ])
  const [own, common] = places.split("\n").map((path) => resolve(source, path)) as [string, string]
  const isOurs = (entry: string, index: number): boolean => scoped[index - 1] === "command" && entry.startsWith("core.")
  const settings = scoped.filter((entry, index) => index % 2 === 1 && !isOurs(entry, index))
  return { source, own, common, refs, identity, settings }
}

/**
 * Makes `directory` a repository of its own that borrows the objects of `source`, reads its config and starts with a
 * copy of its refs. A git worktree would share the user's stash, branches and config with whoever works in it.
 */
export async function writeGitFolder(from: Source, directory: string, head: Head): Promise<void> {
  const { source, own, common, refs, identity, settings } = from
  const folder = join(directory, ".git")
  // The hosts' undo snapshots may borrow these objects in turn.
  await emptyFolder(folder, ["objects"])
  await mkdir(join(folder, "refs"))

  const isSha256 = head.commit.length === 64
  // Only to override the user's, since `pre-commit install` refuses to run where it is set.
  const hooks = settings.some((entry) => entry.startsWith("core.hookspath\n")) && { hooksPath: join(folder, "hooks") }
  const config = configText([join(common, "config"), join(own, "config.worktree")], {
    ...SETTINGS,
    core: { ...SETTINGS.core, repositoryFormatVersion: Number(isSha256), ...hooks },
    extensions: isSha256 ? { objectFormat: "sha256" } : {},
    user: identity,
  })
  writeTrustedConfig(directory, `${pushBarrier(source, settings)}\n${config}\n${hooksOff(settings)}\n`)
  const written = {
    HEAD: head.branch ? `ref: refs/heads/${head.branch}` : head.commit,
    ...(head.branch && { [`refs/heads/${head.branch}`]: head.commit }),
    ...(refs && { "packed-refs": refs }),
    "objects/info/alternates": [join(common, "objects"), ...(head.objects ?? [])].join("\n"),
  }
  // The hosts tell by the file `opencode` which project a folder belongs to.
  const shared = ["opencode", "shallow", "info/exclude", "info/attributes"].map((name) => [common, name] as const)
  const copied = [...shared, [own, "info/sparse-checkout"] as const].filter((parts) => existsSync(join(...parts)))
  await Promise.all([
    ...Object.entries(written).map(([name, text]) => Bun.write(join(folder, name), `${text}\n`)),
    ...copied.map(([from, name]) => cp(join(from, name), join(folder, name), { dereference: true })),
    linkKeys([own, common], folder),
  ])
}

/** False once a child has removed `.git`, or started it anew. */
export function borrowsObjects(directory: string): boolean {
  return existsSync(join(directory, ".git", "objects", "info", "alternates"))
}

/** Adds lines to one of the pattern files in `.git/info`. */
export async function addPatterns(directory: string, file: string, patterns: string[]): Promise<void> {
  await mkdir(join(directory, ".git", "info"), { recursive: true })
  await appendFile(join(directory, ".git", "info", file), `\n${patterns.join("\n")}\n`)
}

/** The pattern that matches just this path. */
export function exactly(path: string): string {
  return `/${path.replace(/[\\*?[ ]/g, "\\$&").replaceAll("\n", "?")}`
}

/** Writes a config that reads like the user's global one, and takes the writes of `git config --global` in its place. */
export async function writeGlobalConfig(folder: string): Promise<string> {
  // In a folder, since git writes a lock beside it and the sandbox lets commands write only in the state's folders.
  const path = join(folder, "git", "config")
  const { GIT_CONFIG_GLOBAL, XDG_CONFIG_HOME } = process.env
  const usual = [join(XDG_CONFIG_HOME || join(homedir(), ".config"), "git", "config"), join(homedir(), ".gitconfig")]
  // Of two rewrites for one prefix, git takes the one whose address it met first.
  const first = section("url", [["pushInsteadOf", NO_PUSH]], NO_PUSH)
  await emptyFolder(dirname(path))
  await writeFile(path, `${first}\n${configText(GIT_CONFIG_GLOBAL ? [GIT_CONFIG_GLOBAL] : usual, {})}\n`)
  return path
}

/**
 * Config that stops a push from this repository, given the user's `settings`, and leaves fetching alone. It must come
 * before theirs, since git tries a remote's push addresses in order. Tests may still push to a temporary folder.
 */
function pushBarrier(source: string, settings: string[]): string {
  const found = (pattern: RegExp): string[] => [
    ...new Set(settings.flatMap((entry) => entry.match(pattern)?.[1] ?? [])),
  ]
  const folders = found(/^remote\..*url\n(.*)/).filter((address) => isAbsolute(address))
  // The longest prefix that matches decides, and the empty one matches all.
  const stopped = ["", source, ...folders, ...found(/^url\..*\.pushinsteadof\n(.*)/)]
  const temporary = [...new Set([tmpdir(), realpathSync(tmpdir())])].map((folder) => folder + sep)
  return [
    ...found(/^remote\.(.*)\.(?:push)?url\n/).map((name) => section("remote", [["pushurl", NO_PUSH]], name)),
    ...stopped.map((prefix) => section("url", [["pushInsteadOf", prefix]], NO_PUSH)),
    ...temporary.map((folder) => section("url", [["pushInsteadOf", folder]], folder)),
  ].join("\n")
}

/** Hooks that git's config names run wherever `core.hooksPath` points. */
function hooksOff(settings: string[]): string {
  const names = settings.flatMap((entry) => /^hook\.(.+)\.event\n/.exec(entry)?.[1] ?? [])
  return names.map((name) => section("hook", [["enabled", false]], name)).join("\n")
}

/** The user's files are included, not copied, because a remote's address may hold a key. */
function configText(includes: string[], sections: Record<string, Record<string, unknown>>): string {
  const included = includes.map((path) => section("include", [["path", path]]))
  const own = Object.entries(sections).map(([name, values]) => section(name, Object.entries(values)))
  return [...included, ...own].join("\n")
}

function section(name: string, entries: [string, unknown][], subsection?: string): string {
  const heading = subsection === undefined ? name : `${name} ${JSON.stringify(subsection)}`
  return [`[${heading}]`, ...entries.map(([key, value]) => `\t${key} = ${JSON.stringify(value)}`)].join("\n")
}

/** Each of git-crypt's keys is linked, not their folder, where `git-crypt lock` would delete the user's. */
async function linkKeys(sources: string[], folder: string): Promise<void> {
  const keys = sources.map((source) => join(source, "git-crypt", "keys")).find((path) => existsSync(path))
  if (!keys) return
  const links = join(folder, "git-crypt", "keys")
  await mkdir(links, { recursive: true })
  for (const name of await readdir(keys)) linkOrCopy(join(keys, name), join(links, name))
}
