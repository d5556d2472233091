import { join } from "node:path"
import { removeTree } from "../../base/folders.ts"
import { gitList } from "../../git/git.ts"
import { holds } from "../paths.ts"
import { outdatedIn } from "./baselines.ts"
import { isSourceOf, outdatedBuilds } from "./builds.ts"
import { onDisk } from "./files.ts"
import { digest } from "./markers.ts"
import { installRoot, managerAt } from "./node.ts"
import { buildScriptFor, packagesIn, withDependencies } from "./packages.ts"
import type { Copy, Step } from "./types.ts"

/** `outputs` are stale, and relative to the workspace. There is no `command` where no script builds them. */
export type Rebuild = Omit<Step, "command"> & { command?: string; outputs: string[] }

/** What brings a workspace's copy of its packages' output in line with its HEAD, in order. */
export async function rebuildSteps(copy: Copy): Promise<Rebuild[]> {
  const { checkout, directory, parts } = copy
  const built = parts.flatMap(({ path, kind }) => (kind === "python" ? [] : [path]))
  const builds = await outdatedIn(copy, "build", (change) =>
    outdatedBuilds({ checkout, repository: directory, built }, change),
  )
  if (builds.length === 0) return []

  const files = onDisk(directory)
  const [tree, packages] = await Promise.all([treeOf(directory), packagesIn(directory)])
  // A package needs all that its dependencies need, and them too, so it sorts after them.
  const ordered = builds
    .map((build) => ({ ...build, needs: withDependencies(packages, build.folder) }))
    .sort((a, b) => a.needs.length - b.needs.length)
  // Listing output in `.worktreeinclude` is how a user keeps what cannot be built here.
  const isListed = (output: string): boolean =>
    parts.some(({ path, kind }) => kind === "included" && (holds(path, output) || holds(output, path)))

  const steps: Rebuild[] = []
  const groups = Map.groupBy(ordered, ({ folder }) => buildScriptFor(packages, folder)?.folder ?? folder)
  for (const [folder, group] of groups) {
    const script = buildScriptFor(packages, folder)
    const manager = await managerAt(checkout, files, await installRoot(files, folder))
    const command = script && `${manager.name} run ${script.name}`
    const needs = group.flatMap((build) => build.needs)
    const sources = tree.filter(({ path }) => needs.some((each) => isSourceOf(each, path)))
    const outputs = group.flatMap((build) => build.outputs).filter((output) => !isListed(output))
    steps.push({ command, folder, outputs, key: digest([command, folder, sources]) })
  }
  return steps
}

/** Tracked files stay, and so do folders, which a script may count on. */
export async function removeOutputs(directory: string, outputs: string[]): Promise<void> {
  if (outputs.length === 0) return
  // With its record of the last build, tsc would not write the files again.
  const files = await untrackedAt(directory, [...outputs.map((output) => `:(literal)${output}`), "*.tsbuildinfo"])
  await Promise.all(files.map((file) => removeTree(join(directory, file))))
}

export async function missingOutputs(directory: string, outputs: string[]): Promise<string[]> {
  if (outputs.length === 0) return []
  const files = await untrackedAt(
    directory,
    outputs.map((output) => `:(literal)${output}`),
  )
  return outputs.filter((output) => !files.some((file) => holds(output, file)))
}

function untrackedAt(directory: string, pathspecs: string[]): Promise<string[]> {
  return gitList(directory, ["ls-files", "-z", "--others", "--exclude=node_modules", "--", ...pathspecs])
}

async function treeOf(repository: string): Promise<{ path: string; entry: string }[]> {
  const entries = await gitList(repository, ["ls-tree", "-r", "-z", "HEAD"])
  return entries.map((entry) => ({ path: entry.slice(entry.indexOf("\t") + 1), entry }))
}
