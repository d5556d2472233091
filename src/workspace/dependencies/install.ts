import { gitList } from "../../git/git.ts"
import { holds } from "../paths.ts"
import { outdatedIn } from "./baselines.ts"
import { declaredIn, type Ecosystem, ecosystemOf } from "./declarations.ts"
import { onDisk } from "./files.ts"
import { digest } from "./markers.ts"
import { nodeInstalls } from "./node.ts"
import { pythonInstalls } from "./python.ts"
import type { Change, Copy, Install, Source, Step } from "./types.ts"
import { vendoredInstalls } from "./vendored.ts"

type Found = Install & { ecosystem: Ecosystem }

/** The commands that bring a workspace's copy of the installed dependencies in line with its HEAD. */
export async function installSteps(copy: Copy): Promise<Step[]> {
  const installs = await outdatedIn(copy, "install", (change) => outdatedInstalls(copy, change))
  const steps: Step[] = []
  for (const { command, folder, ecosystem } of installs) {
    if (!command) continue
    const tracked = await gitList(copy.directory, ["ls-files", "-z"])
    const declared: unknown[] = []
    for (const path of tracked.filter((each) => holds(folder, each) && ecosystemOf(each) === ecosystem)) {
      declared.push(path, await declaredIn(onDisk(copy.directory), path))
    }
    steps.push({ command, folder, key: digest([command, folder, declared]) })
  }
  return steps
}

export async function outdatedInstalls(source: Source, change: Change): Promise<Found[]> {
  const found: Found[] = []
  for (const [ecosystem, candidates] of Map.groupBy(change.paths, ecosystemOf)) {
    if (!ecosystem) continue
    const paths: string[] = []
    for (const path of candidates) {
      if (!Bun.deepEquals(await declaredIn(change.before, path), await declaredIn(change.after, path))) paths.push(path)
    }
    const installs = await installsOf(ecosystem, source, { ...change, paths })
    found.push(...installs.map((install) => ({ ...install, ecosystem })))
  }
  return found
}

function installsOf(ecosystem: Ecosystem, source: Source, change: Change): Promise<Install[]> {
  if (ecosystem === "node") return nodeInstalls(source, change)
  if (ecosystem === "python") return pythonInstalls(source, change)
  return vendoredInstalls(ecosystem, source, change)
}
