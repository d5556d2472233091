import { posix } from "node:path"
import { gitList } from "../../git/git.ts"
import { outdatedIn } from "./baselines.ts"
import { isSourceOf, outdatedBuilds } from "./builds.ts"
import { folderOf, foldersUp, holds, onDisk } from "./files.ts"
import { dependencyNames, readManifest, type Table, tableAt } from "./manifests.ts"
import { digest } from "./markers.ts"
import { installRoot, managerAt } from "./node.ts"
import type { Copy, Step } from "./types.ts"

/** `outputs` are relative to the workspace, and stale until the command has passed. */
export type Rebuild = Step & { outputs: string[] }

/** The commands that bring a workspace's copy of what its packages import in line with its HEAD, in order. */
export async function rebuildSteps(copy: Copy): Promise<Rebuild[]> {
  const { checkout, directory, parts } = copy
  const isBuilt = (output: string): boolean =>
    parts.some(({ path, kind }) => kind !== "python" && (holds(path, output) || holds(output, path)))
  const builds = await outdatedIn(copy, "build", (change) =>
    outdatedBuilds({ checkout, repository: directory, isBuilt }, change),
  )
  if (builds.length === 0) return []

  const files = onDisk(directory)
  const tree = await treeOf(directory)
  const packages = new Map<string, Table>()
  for (const { path } of tree.filter((file) => posix.basename(file.path) === "package.json")) {
    packages.set(folderOf(path), await readManifest(files, folderOf(path)))
  }
  // A package needs all that its dependencies need, and them too, so it sorts after them.
  const ordered = builds
    .map((build) => ({ ...build, needs: withDependencies(packages, build.folder) }))
    .sort((a, b) => a.needs.length - b.needs.length)
  const scriptFolder = ({ folder }: { folder: string }): string | undefined =>
    foldersUp(folder).find((above) => tableAt(packages.get(above), "scripts").build)

  const steps: Rebuild[] = []
  for (const [folder, group] of Map.groupBy(ordered, scriptFolder)) {
    if (folder === undefined) continue
    const command = `${(await managerAt(checkout, files, await installRoot(files, folder))).name} run build`
    const needs = group.flatMap((build) => build.needs)
    const sources = tree.filter(({ path }) => needs.some((each) => isSourceOf(each, path)))
    const outputs = group.flatMap((build) => build.outputs)
    steps.push({ command, folder, outputs, key: digest([command, folder, sources]) })
  }
  return steps
}

/** The folders of this package and of the project's others that it depends on, however indirectly. */
function withDependencies(packages: Map<string, Table>, folder: string): string[] {
  const needed = new Set([folder])
  for (const each of needed) {
    const names: unknown[] = dependencyNames(packages.get(each) ?? {})
    for (const [other, { name }] of packages) if (names.includes(name)) needed.add(other)
  }
  return [...needed]
}

async function treeOf(repository: string): Promise<{ path: string; entry: string }[]> {
  const entries = await gitList(repository, ["ls-tree", "-r", "-z", "HEAD"])
  return entries.map((entry) => ({ path: entry.slice(entry.indexOf("\t") + 1), entry }))
}
