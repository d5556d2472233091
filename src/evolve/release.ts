import { join } from "node:path"
import { z } from "zod"
import type { App } from "../app.ts"
import { git, gitList } from "../git/git.ts"
import { configRoot, npmJson, registryOf } from "./npm.ts"
import { findPackage, findScripts, type Package } from "./scripts.ts"
import { type Bump, nextVersion } from "./version.ts"

export type Release = {
  checkout: string
  folder: string
  name: string
  from: string
  version: string
  tag: string
  registry: string
  /** The commit that is being released. */
  head: string
  commands: string[]
  /** What the user should know before they agree. */
  warnings: string[]
}

const tarball = z.object({ files: z.array(z.object({ path: z.string() })) })
/** From npm 12 on, the list is a table by package name. */
const packed = z.union([z.array(tarball), z.record(z.string(), tarball).transform((table) => Object.values(table))])

/** Finds everything that could stop a release while stopping still costs nothing. Changes nothing. */
export async function planRelease(bump: Bump, signal: AbortSignal, app: App): Promise<Release> {
  const { checkout, directory } = app.project
  if (!checkout) throw new Error("evolve_publish needs a git repository, to commit and tag the release.")
  const found = await findPackage(directory, checkout)
  if (!found?.name) throw new Error("evolve_publish needs a package.json with a valid package name.")
  if (found.private) throw new Error(`${found.name} is marked private in package.json, so it cannot be published.`)
  requirePlainRanges(found)
  const { folder, name, version: from } = found
  const version = nextVersion(from, bump)
  const tag = (await tagPrefix(checkout, name)) + version

  await requireCleanTree(checkout, "normal")
  if (!(await git(checkout, ["branch", "--show-current"])))
    throw new Error("Check out a branch first: HEAD is detached.")
  if (await git(checkout, ["tag", "--list", tag])) throw new Error(`The tag ${tag} exists already.`)
  // Fails now, not after the upload, if git does not know who is committing.
  await git(checkout, ["var", "GIT_COMMITTER_IDENT"])

  const { test, build } = await findScripts(directory, checkout, app.config().evolve_exe)
  const commands = [test, build].filter((command) => command !== undefined)
  const root = await configRoot({ directory: folder, signal })
  const registry = (await registryOf(name, { directory: root, signal }, found.publishConfig)).href
  const head = await git(checkout, ["rev-parse", "HEAD"])
  return {
    checkout,
    folder,
    name,
    from,
    version,
    tag,
    registry,
    head,
    commands,
    warnings: await staleChangelogs(folder, version),
  }
}

/** As the newest tag of a version has it. */
async function tagPrefix(checkout: string, name: string): Promise<string> {
  const tags = (await git(checkout, ["tag", "--list", "--sort=-creatordate"])).split("\n")
  const prefixes = tags.map((tag) => tag.match(/^(.*?)\d+\.\d+\.\d+/)?.[1])
  return prefixes.find((prefix) => prefix !== undefined && ["v", "", `${name}@`].includes(prefix)) ?? "v"
}

async function staleChangelogs(folder: string, version: string): Promise<string[]> {
  const tracked = await gitList(folder, ["ls-files", "-z", ":(glob)*"])
  const logs = tracked.filter((file) => /^(changelog|changes|history)(\.(md|rst|txt))?$/i.test(file))
  const texts = await Promise.all(logs.map((file) => Bun.file(join(folder, file)).text()))
  const lacks = (text = ""): boolean => !text.match(/\d+\.\d+\.\d+(-[\w.]+)?/g)?.includes(version)
  return logs.filter((_, index) => lacks(texts[index])).map((file) => `${file} does not mention ${version}`)
}

/** Tests, the build or the user may have changed something since the plan, and the tag must match the package. */
export async function requireUnchanged({ checkout, head }: Release): Promise<void> {
  await requireCleanTree(checkout, "no")
  if ((await git(checkout, ["rev-parse", "HEAD"])) === head) return
  throw new Error("Nothing was published: the branch moved after the release was planned.")
}

async function requireCleanTree(checkout: string, untracked: "normal" | "no"): Promise<void> {
  const status = await gitList(checkout, ["status", "--porcelain", "-z", "--no-renames", `-u${untracked}`])
  // Evolve's own proposals and ledgers are untracked in most projects; `requireNoNotesPacked` covers those.
  const entries = status.filter((entry) => !/^\?\? (.*\/)?\.opencode\//.test(entry))
  if (entries.length === 0) return
  const paths = entries.slice(0, 10).map((entry) => entry.slice(3))
  throw new Error(
    `Nothing was published: the working tree is not clean (${paths.join(", ")}). Ask the user what to do.`,
  )
}

/**
 * Git's ignore rules are no guide here: npm reads neither `.git/info/exclude` nor a global ignore file, and no
 * `.gitignore` beside an `.npmignore`. Packing can run the `prepare` script, so this waits for the shell permission.
 */
export async function requireNoNotesPacked({ folder }: Release, signal: AbortSignal): Promise<void> {
  const untracked = new Set(await gitList(folder, ["ls-files", "-z", "--others", ":(glob)**/.opencode/**"]))
  if (untracked.size === 0) return
  const args = ["pack", "--dry-run", "--ignore-scripts", "--foreground-scripts=false"]
  const files = packed.parse(await npmJson(args, { directory: folder, signal })).flatMap((each) => each.files)
  const leak = files.find(({ path }) => untracked.has(path))
  if (!leak) return
  throw new Error(
    `Nothing was published: the untracked ${join(folder, leak.path)} would be in the package. The user can list "files" in package.json, or add .opencode/ to .npmignore (to .gitignore if there is none).`,
  )
}

/** pnpm, Yarn and Bun replace these ranges as they publish. npm would upload them, and nobody could install it. */
function requirePlainRanges({ dependencies, optionalDependencies, peerDependencies }: Package): void {
  const ranges = [dependencies, optionalDependencies, peerDependencies].flatMap(Object.entries)
  const [name, range] = ranges.find(([, each]) => /^(workspace|catalog):/.test(String(each))) ?? []
  if (!name) return
  throw new Error(
    `Nothing was published: npm cannot resolve "${range}" for ${name}. The user must publish with the workspace's own package manager.`,
  )
}

/** False also when the registry cannot be reached. */
export async function isPublished({ name, version, registry, folder }: Release): Promise<boolean> {
  const option = name.startsWith("@") ? `--${name.split("/")[0]}:registry` : "--registry"
  const args = ["view", `${name}@${version}`, "version", `${option}=${registry}`]
  // From npm 12 on, the answer is a list.
  return [await npmJson(args, { directory: folder }).catch(() => undefined)].flat().includes(version)
}
