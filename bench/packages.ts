import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { root } from "../harness/paths.ts"

export type Installed = { plugin: string; modules: string }

const RELEASE = "1bc7f16"
export const SLIM = "oh-my-opencode-slim"

/** `main.ts` names one folder for all groups, so that each package is installed once. */
const scratch = process.env.ULTRA_BENCH_PACKAGES as string

/** The rival, by name, from the registry that npm is configured with. */
export function installSlim(): Promise<Installed> {
  return install(SLIM, async () => SLIM)
}

/** This checkout as a user gets it: packed, then installed with its dependencies. */
export function installOurs(): Promise<Installed> {
  return install("opencode-ultra", async (folder) => {
    const tarball = await npm(root, "pack", "--pack-destination", folder)
    return join(folder, tarball.trim())
  })
}

/** The last release, from this repository's history, in the same way. */
export function installRelease(): Promise<Installed> {
  const packed = async (folder: string): Promise<string> => {
    const tarball = join(folder, "release.tgz")
    await Bun.$`git archive --prefix=package/ --output=${tarball} ${RELEASE}`.cwd(root)
    return tarball
  }
  return install("opencode-ultra", packed, join(scratch, RELEASE))
}

async function install(
  name: string,
  specIn: (folder: string) => Promise<string>,
  folder = join(scratch, name),
): Promise<Installed> {
  const modules = join(folder, "node_modules")
  // npm writes the lock file last.
  if (!existsSync(join(folder, "package-lock.json"))) {
    mkdirSync(folder, { recursive: true })
    writeFileSync(join(folder, "package.json"), "{}")
    await npm(folder, "install", "--no-audit", "--no-fund", "--prefer-offline", await specIn(folder))
  }
  return { plugin: join(modules, name), modules }
}

export function installedVersion(name: string, packages: string): string | undefined {
  const manifest = join(packages, name, "node_modules", name, "package.json")
  return existsSync(manifest) ? JSON.parse(readFileSync(manifest, "utf8")).version : undefined
}

/** Without install scripts, as OpenCode installs plugins. */
function npm(folder: string, ...args: string[]): Promise<string> {
  return Bun.$`npm ${args} --ignore-scripts --loglevel=error`.cwd(folder).text()
}
