import { afterEach } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { beginEnvironment } from "../../../src/workspace/environment/furnish.ts"
import type { Place } from "../../../src/workspace/environment/place.ts"
import { surveyEnvironment } from "../../../src/workspace/environment/survey.ts"
import { scratchFolder, scratchRepository, writeFiles } from "../../scratch.ts"

export const LIMITS = { maxBytes: 10_000_000, spare: [] }

/** `lacks` are those that `doctor` foretells. */
export async function furnish(...[place, options]: Parameters<typeof beginEnvironment>) {
  const { parts, finish } = await beginEnvironment(place, options)
  const { lacks } = await surveyEnvironment(place.checkout, place.repositories, options.maxBytes)
  return { parts, lacks, ...(await finish()) }
}

export function shell(cwd: string, command: string, variables: Record<string, string> = {}) {
  const { success, stdout, stderr } = Bun.spawnSync(["sh", "-c", command], {
    cwd,
    env: { ...process.env, ...variables },
  })
  return { passed: success, output: `${stdout}${stderr}`.trimEnd() }
}

/** Commits what `fill` writes and git does not ignore, and clones it as a workspace. */
export function project<T>(fill: (checkout: string) => T) {
  const { folder: checkout, git } = scratchRepository({})
  const shape = fill(checkout)
  git("add", "--all")
  git("commit", "--allow-empty", "--message=Fill")
  const pool = scratchFolder()
  const place: Place = { checkout, directory: join(pool, "one"), state: join(pool, "state"), repositories: [""] }
  git("clone", "--quiet", checkout, place.directory)
  return {
    ...place,
    place,
    shape,
    git,
    furnished: (limits: { maxBytes?: number; spare?: string[] } = {}) => furnish(place, { ...LIMITS, ...limits }),
    read: (path: string) => readFileSync(join(place.directory, path), "utf8"),
    untracked: () =>
      shell(place.directory, "git -c core.quotePath=false ls-files --others").output.split("\n").filter(Boolean),
  }
}

export function projectOf(files: Record<string, string>) {
  return project((checkout) => writeFiles(checkout, files))
}

/** Gives a way to set variables until the end of a test. */
export function temporaryVariables(): (variables: Record<string, string>) => void {
  const before = new Map<string, string | undefined>()
  afterEach(() => {
    for (const [name, value] of before) {
      if (value === undefined) delete process.env[name]
      else process.env[name] = value
    }
    before.clear()
  })
  return (variables) => {
    for (const name of Object.keys(variables)) if (!before.has(name)) before.set(name, process.env[name])
    Object.assign(process.env, variables)
  }
}
