import { existsSync } from "node:fs"
import { join } from "node:path"
import { z } from "zod"
import { messageOf } from "../base/errors.ts"
import type { Config } from "../config/schema.ts"
import { foldersUp, managerOf, rulesOf, scriptsOf } from "../verify/gate/declarations.ts"
import { PACKAGE_NAME } from "./npm.ts"

export type Scripts = { test?: string; build?: string; install?: string }

const table = z.record(z.string(), z.unknown()).catch({})
const manifest = z.object({
  name: z.string().regex(PACKAGE_NAME).optional().catch(undefined),
  version: z.string().catch(""),
  private: z.unknown().transform(Boolean),
  scripts: table,
  dependencies: table,
  devDependencies: table,
  optionalDependencies: table,
  peerDependencies: table,
  workspaces: z.unknown().transform(Boolean),
  publishConfig: table,
})

export type Package = z.output<typeof manifest> & { folder: string }

/** The nearest package.json, from `directory` up to the top of the checkout. */
export async function findPackage(directory: string, checkout: string): Promise<Package | undefined> {
  const folder = foldersUp(directory, checkout).find((each) => existsSync(join(each, "package.json")))
  if (!folder) return undefined
  const path = join(folder, "package.json")
  try {
    return { ...manifest.parse(await Bun.file(path).json()), folder }
  } catch (error) {
    throw new Error(`${path} cannot be read: ${messageOf(error)}`)
  }
}

/** The configured commands, else the project's own. Refuses a project that has no tests, unless they are skipped. */
export async function findScripts(directory: string, checkout: string, config: Config["evolve_exe"]): Promise<Scripts> {
  const own = { ...(await otherScripts(directory, checkout)), ...(await packageScripts(directory, checkout)) }
  const test = config.skipTests ? undefined : config.testCommand?.trim() || own.test
  if (!test && !config.skipTests) {
    throw new Error(
      "Nothing was done: this project has no test script, so no change could be verified. The user can add one, or set evolve_exe.testCommand or evolve_exe.skipTests in opencode-ultra's config.",
    )
  }
  return { test, build: (config.buildCommand ?? own.build)?.trim() || undefined, install: own.install }
}

async function packageScripts(directory: string, checkout: string): Promise<Scripts> {
  const found = await findPackage(directory, checkout)
  if (!found) return {}
  const tool = managerOf(found.folder, checkout)
  const scripts: Scripts = {}
  for (const name of ["test", "build"] as const) {
    if (scriptsOf(found.folder).has(name)) scripts[name] = `${tool.name} run ${name}`
  }
  const hasMembers = found.workspaces || existsSync(join(found.folder, "pnpm-workspace.yaml"))
  const hasDependencies = Object.keys({ ...found.dependencies, ...found.devDependencies }).length > 0
  if (hasMembers || hasDependencies) scripts.install = tool.install
  return scripts
}

async function otherScripts(directory: string, checkout: string): Promise<Scripts> {
  const has = (file: string): boolean => foldersUp(directory, checkout).some((folder) => existsSync(join(folder, file)))
  const scripts: Scripts = {}
  if (has("Cargo.toml")) Object.assign(scripts, { test: "cargo test", build: "cargo build" })
  else if (has("go.mod")) Object.assign(scripts, { test: "go test ./...", build: "go build ./..." })
  for (const name of ["test", "build"] as const) {
    if (rulesOf(directory).has(name)) scripts[name] = `make ${name}`
  }
  return scripts
}
