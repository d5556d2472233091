// The JavaScript packages of a project, and how they hang together.
import { gitList } from "../../git/git.ts"
import { folderOf, foldersUp } from "../paths.ts"
import { onDisk } from "./files.ts"
import { dependencyNames, readManifest, type Table, tableAt } from "./manifests.ts"

/** Manifests by folder. */
export type Packages = Map<string, Table>

const BUILD_SCRIPTS = ["build", "compile", "transpile", "bundle", "tsc", "prepack"]

export async function packagesIn(repository: string): Promise<Packages> {
  const packages: Packages = new Map()
  for (const path of await gitList(repository, ["ls-files", "-z", "--", ":(glob)**/package.json"])) {
    packages.set(folderOf(path), await readManifest(onDisk(repository), folderOf(path)))
  }
  return packages
}

/** The script that builds a package: its own, or the nearest above it. */
export function buildScriptFor(packages: Packages, member: string): { folder: string; name: string } | undefined {
  for (const folder of foldersUp(member)) {
    const name = BUILD_SCRIPTS.find((each) => tableAt(packages.get(folder), "scripts")[each])
    if (name) return { folder, name }
  }
  return undefined
}

/** The folders of this package and of the project's others that it depends on, however indirectly. */
export function withDependencies(packages: Packages, folder: string): string[] {
  const needed = new Set([folder])
  for (const each of needed) {
    const names: unknown[] = dependencyNames(packages.get(each) ?? {})
    for (const [other, { name }] of packages) if (names.includes(name)) needed.add(other)
  }
  return [...needed]
}

/** The other packages whose output may hold a copy of one of these. Nobody bundles a peer dependency. */
export function mayBundle(packages: Packages, folders: Set<string>): string[] {
  const reached = new Set(folders)
  for (const each of reached) {
    const name = String(packages.get(each)?.name)
    for (const [other, manifest] of packages) {
      if (dependencyNames(manifest).includes(name) && !(name in tableAt(manifest, "peerDependencies")))
        reached.add(other)
    }
  }
  return [...reached.difference(folders)]
}
