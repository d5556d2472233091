// Works out what a change of git's trees means for the user's real files. Nothing here writes to them.
import { existsSync, lstatSync, readdirSync, type Stats } from "node:fs"
import { join } from "node:path"
import pLimit from "p-limit"
import { gitList } from "../git/git.ts"
import { spellingsIn } from "../git/spelling.ts"
import { type RunStorage, type Store, scratchIn } from "../git/store.ts"
import { type Difference, isSame, pathsOf, reversed, SUBMODULE, type Version } from "../git/trees.ts"
import type { Write } from "../run/task.ts"
import { isSameContent, mergeContents, save } from "./contents.ts"
import { InTheWay, Outdated } from "./obstacles.ts"

const FILES_AT_ONCE = 16

/** One file's change as git sees it, and its saved content `from` before it and `to` after it. */
export type Edit = Difference & Write

/** With `isExact`, its contents are an earlier move's real bytes, and not git's version of them. */
type Wanted = Edit & { isExact: boolean }

/** Saves each file that differs between a snapshot and its goal, and what it is to become. */
export async function editsBetween(store: Store, snapshot: string, goal: string, earlier: Edit[]): Promise<Edit[]> {
  const change = await filesToChange(store, snapshot, goal)
  const spellingOf = spellingsIn(store.checkout)
  /** Files that are to go, or are gone, and are not as git would write them. The user may just have changed them. */
  const doubtful: Difference[] = []

  async function editOf({ isExact, ...wanted }: Wanted): Promise<Edit | string> {
    const { path, before, after } = wanted
    const from = before && spellingOf(path) === path ? await save(store, join(store.checkout, path)) : undefined
    const to = await mergeContents(store, from, wanted.from, wanted.to)
    if (to !== "conflict") return { ...wanted, from, to }
    if (from && (after || isExact)) return path
    doubtful.push(wanted)
    return { ...wanted, from }
  }

  const wanted = await withContents(store, snapshot, change, earlier)
  const edits = await pLimit(FILES_AT_ONCE).map(wanted, editOf)
  const conflicts = edits.filter((edit) => typeof edit === "string")
  if (conflicts.length + doubtful.length > 0) {
    const since = new Set(pathsOf(await store.differences(snapshot, (await store.snapshot(pathsOf(change))).tree)))
    const changed = [...conflicts, ...pathsOf(doubtful)].find((path) => since.has(path))
    if (changed) throw new Outdated(`${changed} keeps changing.`)
  }
  if (conflicts.length > 0) throw new InTheWay(conflicts)
  const made = edits.filter((edit) => typeof edit !== "string")
  // A file that only moves stays as it really is.
  const gone = new Map(made.flatMap(({ before, after, from }) => (after || !from ? [] : [[keyOf(before), from]])))
  return made
    .map((edit, index) =>
      edit.before || wanted[index]?.isExact ? edit : { ...edit, to: gone.get(keyOf(edit.after)) ?? edit.to },
    )
    .filter(({ from, to }) => !isSameContent(from, to))
}

/**
 * Gives each side of these differences its content: as it really was where they repeat or reverse an `earlier` edit,
 * and otherwise as git would write it in `tree`.
 */
export async function withContents(
  store: Store,
  tree: string,
  differences: Difference[],
  earlier: Edit[],
): Promise<Wanted[]> {
  const known = Map.groupBy([...earlier, ...reversedEdits(earlier)].reverse(), ({ path }) => path)
  await using scratch = await scratchIn(store)
  const sides = ["before", "after"] as const
  await Promise.all(sides.map((side) => store.checkOut(tree, differences, side, join(scratch.path, side))))
  return await pLimit(FILES_AT_ONCE).map(differences, async (difference): Promise<Wanted> => {
    const { path, before, after } = difference
    const seen = known.get(path) ?? []
    const same = seen.find((edit) => isSame(edit.before, before) && isSame(edit.after, after) && (edit.from || !before))
    const from = same ? same.from : before && (await save(store, join(scratch.path, "before", path)))
    const to = after && (same?.to ?? (await save(store, join(scratch.path, "after", path))))
    const mode = !before && !same && seen.find((edit) => edit.to && edit.after?.mode === after?.mode)?.to?.mode
    return { ...difference, from, to: to && mode ? { ...to, mode } : to, isExact: Boolean(same) }
  })
}

function keyOf(version: Version | undefined): string {
  return `${version?.mode} ${version?.hash}`
}

/** What these writes, made again in order, do to the files as they are now. */
export async function editsFor(storage: RunStorage, writes: Write[]): Promise<Edit[]> {
  const edits = await pLimit(FILES_AT_ONCE).map(
    Map.groupBy(writes, ({ path }) => path),
    async ([path, own]) => {
      const from = await save(storage, join(storage.checkout, path))
      let to: Awaited<ReturnType<typeof mergeContents>> = from
      for (const write of own) if (to !== "conflict") to = await mergeContents(storage, to, write.from, write.to)
      return to === "conflict" ? path : { path, from, to }
    },
  )
  const conflicts = edits.filter((edit) => typeof edit === "string")
  if (conflicts.length > 0) throw new InTheWay(conflicts)
  return edits.filter((edit) => typeof edit !== "string").filter(({ from, to }) => !isSameContent(from, to))
}

export function reversedEdits(edits: Edit[]): Edit[] {
  return reversed(edits).map((edit, index) => ({ ...edit, from: edits[index]?.to, to: edits[index]?.from }))
}

/** The differences between the trees, without submodules. Throws when they would overwrite a file that the snapshot lacks. */
async function filesToChange(store: Store, snapshot: string, goal: string): Promise<Difference[]> {
  const { checkout } = store
  const change = (await store.differences(snapshot, goal)).flatMap(({ path, before, after }) => {
    const [from, to] = [before, after].map((side) => (side?.mode === SUBMODULE ? undefined : side))
    return from || to ? [{ path, before: from, after: to }] : []
  })
  const known = new Set(pathsOf(change.filter(({ before }) => before)))
  const spellingOf = spellingsIn(checkout)
  const standing = change.flatMap(({ path, after }) => (after ? standingAt(checkout, path) : []))
  const overlooked = (await gitList(checkout, ["ls-files", "-z", "-v"]))
    .flatMap((entry) => (/^[Sa-z]/.test(entry) ? [entry.slice(2)] : []))
    .filter((path) => known.has(path) && existsSync(join(checkout, path)))
  const inTheWay = new Set([...standing.filter((path) => !known.has(spellingOf(path) ?? path)), ...overlooked])
  if (inTheWay.size > 0) throw new InTheWay([...inTheWay])
  return change
}

/** The files that keep a new one from being made at `path`: that file, one in place of a folder above it, or those inside it. */
export function standingAt(checkout: string, path: string): string[] {
  const statOf = (name: string): Stats | undefined => lstatSync(join(checkout, name), { throwIfNoEntry: false })
  const within = (name: string): string[] =>
    statOf(name)?.isDirectory()
      ? readdirSync(join(checkout, name)).flatMap((entry) => within(`${name}/${entry}`))
      : [name]
  const parts = path.split("/")
  const steps = parts.map((_, index) => parts.slice(0, index + 1).join("/"))
  const last = steps.find((step) => !statOf(step)?.isDirectory()) ?? path
  return statOf(last) ? within(last) : []
}
