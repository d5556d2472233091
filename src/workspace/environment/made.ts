// Which git-ignored files did a child make or change? No commit would hold them.
import { basename, dirname, join, resolve, sep } from "node:path"
import { realPathOf } from "../../base/paths.ts"
import { folderOf, foldersUp, isCovered } from "../paths.ts"
import { namesIn, relativePath, signatureOf, statsOf, walk } from "./files.ts"
import { listIgnored } from "./listing.ts"
import * as names from "./names.ts"
import type { Place } from "./place.ts"

/** Enough for `vendor/host/owner/name/.git`. */
const REPOSITORY_DEPTH = 4

/** A signature for each ignored file that is not litter, and for each repository in an ignored folder. */
export type IgnoredState = Record<string, string>

export async function ignoredState({ directory, repositories }: Place): Promise<IgnoredState> {
  return stateOf(directory, await listIgnored(directory, repositories))
}

/** `named` are paths that the agent's file tools wrote. Those are work whatever they look like. */
export async function madeSince(place: Place, before: IgnoredState, named: string[]): Promise<string[]> {
  return (await lookAgain(place, before, named)).made
}

/** The same, with the state as it is now. */
export async function lookAgain(
  place: Place,
  before: IgnoredState,
  named: string[],
): Promise<{ made: string[]; state: IgnoredState }> {
  const { directory, repositories } = place
  const ignored = await listIgnored(directory, repositories)
  const state = await stateOf(directory, ignored)
  const changed = Object.entries(state).filter(([path, now]) => now !== before[path])
  const ignoredPaths = new Set(ignored)
  const written = (await Promise.all(named.map((path) => realPathOf(resolve(directory, path)))))
    .filter((path) => statsOf(path)?.isFile())
    .map((path) => relativePath(directory, path))
    .filter((path) => isCovered(path, ignoredPaths))
  return { made: [...new Set([...changed.map(([path]) => path), ...written])].sort(), state }
}

/** The source files that a command line writes itself, as with `cat > build/x.js`. No build made those. */
export function codeWrittenBy(command: string): string[] {
  const targets = command.matchAll(/(?:>|\btee\s(?:-a\s)?)\s*(?:"([^"]+)"|'([^']+)'|([^\s;&|<>]+))/g)
  return [...targets].map(([, ...forms]) => forms.join("")).filter((path) => names.CODE.test(basename(path)))
}

async function stateOf(directory: string, ignored: string[]): Promise<IgnoredState> {
  const above = new Set(ignored.map(folderOf).flatMap(foldersUp).filter(Boolean))
  const installed = new Set([...above].filter((folder) => isInstalled(join(directory, folder))))
  const roots = ignored.filter((path) => !isCovered(path, installed)).map((path) => join(directory, path))
  const signatures = await repositoriesIn(directory, ignored)
  const isCompiled = compiledIn(directory)
  await walk(roots, (path, stats) => {
    if (isLitter(basename(path))) return "pass"
    if (stats.isDirectory())
      return [isInstalled, names.isTaggedCache, names.isBuildTree, names.isJvmOutput].some((is) => is(path))
        ? "pass"
        : "enter"
    const file = relativePath(directory, path)
    if ((stats.isFile() || stats.isSymbolicLink()) && !isCompiled(file)) signatures.set(file, signatureOf(stats))
    return "pass"
  })
  return Object.fromEntries(signatures)
}

async function repositoriesIn(directory: string, ignored: string[]): Promise<Map<string, string>> {
  const signatures = new Map<string, string>()
  for (const root of ignored.map((path) => join(directory, path))) {
    await walk([root], (path, stats) => {
      const name = basename(path)
      if (!stats.isDirectory() || name === "node_modules" || names.CACHE.test(name)) return "pass"
      if (name === ".git") signatures.set(relativePath(directory, dirname(path)), signatureOf(stats))
      const isDeep = path.slice(root.length).split(sep).length > REPOSITORY_DEPTH
      return name === ".git" || isDeep || names.isPythonEnvironment(path) ? "pass" : "enter"
    })
  }
  return signatures
}

function isInstalled(folder: string): boolean {
  const name = basename(folder)
  return names.DEPENDENCIES.test(name) || name === ".opencode" || names.isPythonEnvironment(folder)
}

/** A `build` folder holds output at the top or beside a manifest. Among the sources it is more likely one of them. */
function compiledIn(directory: string): (file: string) => boolean {
  const known = new Map<string, boolean>()
  const isOutput = (folder: string): boolean => {
    if (!names.COMPILED.test(basename(folder))) return false
    const parent = folderOf(folder)
    const isPackage = known.get(parent) ?? namesIn(join(directory, parent)).some((name) => names.MANIFEST.test(name))
    known.set(parent, isPackage)
    return parent === "" || isPackage
  }
  return (file) =>
    (names.CODE.test(basename(file)) || file.endsWith(".map")) && foldersUp(folderOf(file)).some(isOutput)
}

function isLitter(name: string): boolean {
  const kinds = [names.DEPENDENCIES, names.CACHE, names.COVERAGE, names.OBJECTS]
  return name === ".git" || name.endsWith(".egg-info") || kinds.some((kind) => kind.test(name))
}
