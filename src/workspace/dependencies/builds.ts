import { join, posix } from "node:path"
import { ignoredAmong } from "../../git/untracked.ts"
import { isBuildTree } from "../environment/names.ts"
import { folderOf, foldersUp, holds, topmost } from "../paths.ts"
import { readManifest, stringsIn, type Table } from "./manifests.ts"
import { buildScriptFor, mayBundle, type Packages, packagesIn } from "./packages.ts"
import type { Change, Outdated } from "./types.ts"

/** `outputs` are relative to the top. */
export type Build = Outdated & { outputs: string[] }

/** `built` are the ignored paths that the user has. */
type Place = { checkout: string; repository: string; built: string[] }

const ENTRY_FIELDS = ["main", "module", "exports", "bin", "types", "typings"]

/** Where a build script puts output that no manifest points at. */
const USUAL_OUTPUTS = ["dist", "esm", "cjs", "out"]
/** These are output only where git tracks nothing in them. */
const AMBIGUOUS_OUTPUTS = ["lib", "build"]

/** Beyond this, a change to a monorepo's core would rebuild all of it before every check. */
const MAX_DEPENDENTS = 10

const TESTS = /^(tests?|specs?|e2e)\/|(^|\/)__(tests|mocks|snapshots)__\/|[._](test|spec)\.\w+$/
const DOCS = /^(docs?|\.github|\.changeset)\/|^(?!src\/).*\.md$/i

/** The packages with ignored output whose sources this change touches, and those that may bundle them. */
export async function outdatedBuilds(place: Place, change: Change): Promise<Build[]> {
  const isNamed = (name: string) => (path: string) => posix.basename(path) === name
  // The user has built nothing, and no package is new.
  if (place.built.every(isNamed("node_modules")) && !change.paths.some(isNamed("package.json"))) return []
  const touched = await touchedPackages(change)
  if (touched.size === 0) return []
  const packages = await packagesIn(place.repository)
  const buildsOf = async (folders: string[]): Promise<Build[]> => {
    const builds: Build[] = []
    for (const folder of folders) {
      const outputs = await outputsOf(place, change, packages, folder)
      const markers = outputs.map((output) => ({ path: join(place.checkout, output), pattern: "**" }))
      if (outputs.length > 0) builds.push({ id: folder, folder, outputs, markers })
    }
    return builds
  }
  const buildsItself = (folder: string): boolean => buildScriptFor(packages, folder)?.folder === folder
  const dependents = await buildsOf(mayBundle(packages, touched).filter(buildsItself))
  return [...(await buildsOf([...touched])), ...(dependents.length <= MAX_DEPENDENTS ? dependents : [])]
}

async function touchedPackages({ paths, after }: Change): Promise<Set<string>> {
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
  return touched
}

async function outputsOf(place: Place, change: Change, packages: Packages, folder: string): Promise<string[]> {
  const { checkout, repository, built } = place
  const isBuilt = (output: string): boolean => built.some((path) => holds(path, output) || holds(output, path))
  const entries = await ignoredEntries(repository, folder, await readManifest(change.after, folder))
  // What the user does without, checks can do without. A new package has had no chance to be built.
  const isNew = (await change.before(posix.join(folder, "package.json"))) === undefined
  const script = buildScriptFor(packages, folder)
  const declared = isNew && script ? entries : entries.filter(isBuilt)
  if (!script) return declared
  const inFolder = (name: string): string => posix.join(folder, name)
  const usual = [
    ...USUAL_OUTPUTS.map(inFolder).filter(isBuilt),
    ...AMBIGUOUS_OUTPUTS.map(inFolder).filter((path) => built.includes(path)),
  ]
  return topmost([...declared, ...usual.filter((path) => !isBuildTree(join(checkout, path)))])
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
  return topmost(await ignoredAmong(repository, candidates))
}
