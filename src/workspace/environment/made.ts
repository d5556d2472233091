// Which git-ignored files did a child make or change? No commit would hold them.
import { basename, join, resolve } from "node:path"
import { foldersAbove, realPathOf, relativePath, signatureOf, statsOf, walk } from "./files.ts"
import { isCovered, listIgnored } from "./listing.ts"
import * as names from "./names.ts"
import type { Place } from "./place.ts"

/** A signature for each ignored file that is not litter. */
export type IgnoredState = Record<string, string>

export async function ignoredState({ directory, repositories }: Place): Promise<IgnoredState> {
  return stateOf(directory, await listIgnored(directory, repositories))
}

/** `named` are paths that the agent's file tools wrote. Those are work whatever they look like. */
export async function madeSince(place: Place, before: IgnoredState, named: string[]): Promise<string[]> {
  const { directory, repositories } = place
  const ignored = await listIgnored(directory, repositories)
  const changed = Object.entries(await stateOf(directory, ignored)).filter(([path, now]) => now !== before[path])
  const ignoredPaths = new Set(ignored)
  const written = named
    .flatMap((path) => realPathOf(resolve(directory, path)) ?? [])
    .filter((path) => statsOf(path)?.isFile())
    .map((path) => relativePath(directory, path))
    .filter((path) => isCovered(path, ignoredPaths))
  return [...new Set([...changed.map(([path]) => path), ...written])].sort()
}

/** The source files that a command line writes itself, as with `cat > build/x.js`. No build made those. */
export function codeWrittenBy(command: string): string[] {
  const targets = command.matchAll(/(?:>|\btee\s(?:-a\s)?)\s*(?:"([^"]+)"|'([^']+)'|([^\s;&|<>]+))/g)
  return [...targets].map(([, ...forms]) => forms.join("")).filter((path) => names.CODE.test(basename(path)))
}

async function stateOf(directory: string, ignored: string[]): Promise<IgnoredState> {
  const installed = new Set(
    [...new Set(ignored.flatMap(foldersAbove))].filter((folder) => isInstalled(join(directory, folder))),
  )
  const roots = ignored.filter((path) => !isCovered(path, installed)).map((path) => join(directory, path))
  const signatures = new Map<string, string>()
  await walk(roots, (path, stats) => {
    if (isLitter(basename(path))) return "pass"
    if (stats.isDirectory())
      return [isInstalled, names.isTaggedCache, names.isBuildTree].some((is) => is(path)) ? "pass" : "enter"
    const file = relativePath(directory, path)
    if ((stats.isFile() || stats.isSymbolicLink()) && !isCompiled(file)) signatures.set(file, signatureOf(stats))
    return "pass"
  })
  return Object.fromEntries(signatures)
}

function isInstalled(folder: string): boolean {
  const name = basename(folder)
  return names.DEPENDENCIES.test(name) || name === ".opencode" || names.isPythonEnvironment(folder)
}

function isCompiled(file: string): boolean {
  const folders = file.split("/")
  const name = folders.pop() as string
  return (names.CODE.test(name) || name.endsWith(".map")) && folders.some((folder) => names.COMPILED.test(folder))
}

function isLitter(name: string): boolean {
  const kinds = [names.DEPENDENCIES, names.CACHE, names.COVERAGE, names.OBJECTS]
  return name === ".git" || name.endsWith(".egg-info") || kinds.some((kind) => kind.test(name))
}
