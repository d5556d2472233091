import { join, posix } from "node:path"
import { tryGit } from "../../git/git.ts"
import { folderOf, foldersUp, holds } from "./files.ts"
import { readManifest, stringsIn, type Table } from "./manifests.ts"
import type { Change, Outdated } from "./types.ts"

/** `outputs` are relative to the top. */
export type Build = Outdated & { outputs: string[] }

type Place = { checkout: string; repository: string; isBuilt(output: string): boolean }

const ENTRY_FIELDS = ["main", "module", "exports", "bin", "types", "typings"]

const TESTS = /^(tests?|specs?|e2e)\/|(^|\/)__(tests|mocks|snapshots)__\/|[._](test|spec)\.\w+$/
const DOCS = /^(docs?|\.github|\.changeset)\/|^(?!src\/).*\.md$/i

/** The packages whose sources this change touches, and whose manifests point at ignored output. */
export async function outdatedBuilds(place: Place, { paths, before, after }: Change): Promise<Build[]> {
  const manifests = new Map<string, Table>()
  const touched = new Set<string>()
  for (const path of paths) {
    for (const folder of foldersUp(folderOf(path))) {
      const manifest = manifests.get(folder) ?? (await readManifest(after, folder))
      manifests.set(folder, manifest)
      // A manifest with neither only sets a folder's module type.
      if (!manifest.name && !manifest.scripts) continue
      if (isSourceOf(folder, path)) touched.add(folder)
      break
    }
  }
  const builds: Build[] = []
  for (const folder of touched) {
    const ignored = await ignoredEntries(place.repository, folder, manifests.get(folder) ?? {})
    // What the user does without, checks can do without. A new package has had no chance to be built.
    const isNew = (await before(posix.join(folder, "package.json"))) === undefined
    const outputs = isNew ? ignored : ignored.filter(place.isBuilt)
    const markers = outputs.map((output) => ({ path: join(place.checkout, output), pattern: "**" }))
    if (outputs.length > 0) builds.push({ id: folder, folder, outputs, markers })
  }
  return builds
}

export function isSourceOf(folder: string, path: string): boolean {
  const within = folder ? path.slice(folder.length + 1) : path
  return holds(folder, path) && !TESTS.test(within) && !DOCS.test(within)
}

/** For each entry point that git ignores, the outermost ignored folder that it is in, or else the file itself. */
async function ignoredEntries(repository: string, folder: string, manifest: Table): Promise<string[]> {
  const entries = stringsIn(ENTRY_FIELDS.map((field) => manifest[field]))
    .map((entry) => posix.join(folder, entry.replace(/[^/]*\*.*/, "")))
    .filter((entry) => holds(folder, entry) && !/(^|\/)(\.\.|node_modules)(\/|$)|^\/|\0/.test(entry))
  const candidates = entries
    .flatMap((entry) => [entry, ...foldersUp(folderOf(entry)).map((above) => `${above}/`)])
    .filter((path) => path.length > folder.length + 1 && path !== "./")
  if (candidates.length === 0) return []
  const input = candidates.map((path) => `./${path}\0`).join("")
  const { stdout } = await tryGit(repository, ["check-ignore", "-z", "--stdin"], { input })
  const ignored = new Set(stdout.split("\0").flatMap((path) => (path ? [path.replace(/^\.\/|\/$/g, "")] : [])))
  return [...ignored].filter((path) => !foldersUp(folderOf(path)).some((above) => ignored.has(above)))
}
