import type { Stats } from "node:fs"
import { basename, sep } from "node:path"
import { ownFolders, realPathOf } from "../../base/paths.ts"
import { isCovered } from "../paths.ts"
import { type Choice, chooseParts, type Kind, type Lack } from "./choice.ts"
import { walk } from "./files.ts"
import * as names from "./names.ts"

/** `path` is relative to the checkout, with "/". For an activated environment outside it, it is absolute. */
export type Part = { path: string; kind: Kind }

export type Survey = { parts: (Part & { bytes: number })[]; lacks: Lack[] }

/** A part with every file, link and folder in it. `secrets` are those that were left out. */
type Stock = Choice & { bytes: number; entries: Map<string, Stats>; secrets: string[] }

/** What a workspace of this checkout will get and lack. */
export async function surveyEnvironment(checkout: string, repositories: string[], maxBytes: number): Promise<Survey> {
  const { choices, lacks } = await chooseParts(checkout, repositories)
  const stocks: Stock[] = []
  for (const choice of choices) {
    const stock = await measure(checkout, choice, { bytes: maxBytes })
    if (stock) stocks.push(stock)
    else lacks.push({ path: choice.path, reason: "too large" })
  }
  const included = new Set(stocks.filter(({ kind }) => kind === "included").map(({ path }) => path))
  for (const path of stocks.flatMap(({ secrets }) => secrets)) {
    if (!isCovered(path, included)) lacks.push({ path, reason: "secret" })
  }
  const parts = stocks.map(({ path, kind, bytes }) => ({ path, kind, bytes }))
  return { parts: onePerPath(parts), lacks: onePerPath(lacks) }
}

/** Gives nothing for a part above the limit, and looks no further than that. */
export async function measure(
  checkout: string,
  choice: Choice,
  { bytes, files = Infinity }: { bytes: number; files?: number },
): Promise<Stock | undefined> {
  const stock: Stock = { ...choice, bytes: 0, entries: new Map(), secrets: [] }
  const [ownData, { source }] = [await Promise.all(ownFolders().map(realPathOf)), choice]
  const isOver = (): boolean => stock.bytes > bytes || stock.entries.size > files
  const isSifted = choice.kind === "build" || choice.kind === "skill"
  const isPrivate = choice.isGuess ? names.isPrivateInUnknownFolder : names.isPrivateInBuild
  let dependencies: string | undefined
  await walk([source], (path, stats) => {
    const isFolder = stats.isDirectory()
    if (path === checkout || ownData.includes(path) || !(isFolder || stats.isFile() || stats.isSymbolicLink()))
      return "pass"
    if (isSifted && path !== source && !(dependencies && path.startsWith(dependencies))) {
      const name = basename(path)
      if (isFolder && (names.DEPENDENCIES.test(name) || names.isPythonEnvironment(path))) dependencies = path + sep
      else if (names.CACHE.test(name) || (isFolder && names.isCheckout(path))) return "pass"
      else if (isPrivate(name, isFolder)) {
        stock.secrets.push(choice.path + path.slice(source.length).replaceAll(sep, "/"))
        return "pass"
      }
    }
    stock.entries.set(path, stats)
    if (!isFolder) stock.bytes += stats.size
    return isOver() ? "stop" : "enter"
  })
  return isOver() ? undefined : stock
}

/** Build output that `.worktreeinclude` also lists is chosen twice. */
function onePerPath<T extends { path: string }>(items: T[]): T[] {
  return [...new Map(items.map((item) => [item.path, item])).values()].sort((a, b) => (a.path < b.path ? -1 : 1))
}
