import { existsSync } from "node:fs"
import { mkdir, readdir, realpath, rm, writeFile } from "node:fs/promises"
import { join, relative, resolve } from "node:path"
import { NO_REPOSITORY } from "../../base/environment.ts"
import { linkOrCopy } from "../../base/links.ts"
import { checkoutOf, findProject, projectPointer } from "../../base/project.ts"
import { isLoadedIn, waitForPlugin } from "../instances.ts"
import type { Api } from "./api.ts"

const GENERATED = ["node_modules", "package.json", "package-lock.json", "bun.lock", ".gitignore"]

/** Has the host's instance for a workspace running, and replaces one that started while the folder was empty or gone. */
export async function openInstance(api: Api, userDirectory: string, workspace: string): Promise<void> {
  const directory = await realpath(workspace)
  const checkout = checkoutOf(directory)
  // A folder of the user's may be outside git, and closing its instance would end their turn.
  const isOurs = checkout !== undefined && existsSync(projectPointer(checkout))
  // The host asks git where an instance's checkout is, and with these inherited it would be told the user's.
  if (isOurs) for (const name in NO_REPOSITORY) delete process.env[name]
  const isSound = async (): Promise<boolean> => {
    const { worktree } = await api("GET", "/path", undefined, { directory })
    return isLoadedIn(directory) && (!isOurs || resolve(worktree) === checkout)
  }
  await withSetup(userDirectory, directory, async () => {
    if (await isSound()) return
    // The route answers before the instance has closed.
    await api("POST", "/instance/dispose", undefined, { directory })
    await waitForPlugin(directory, isSound)
  })
}

/**
 * Runs `start`, the first call into a workspace, with a `.opencode/` that looks installed. The host would otherwise
 * wait for an install of its SDK there. Nothing that git would commit is left behind.
 */
async function withSetup<T>(userDirectory: string, workspace: string, start: () => Promise<T>): Promise<T> {
  const { root: user, checkout = user } = findProject(userDirectory)
  const root = join(checkoutOf(workspace) ?? workspace, relative(checkout, user))
  if (root === user) return start()
  const folder = join(root, ".opencode")
  if (!existsSync(folder)) return start()

  const added: string[] = []
  const add = async (name: string, create: (path: string) => Promise<void>): Promise<void> => {
    if (existsSync(join(folder, name))) return
    await create(join(folder, name))
    added.push(name)
  }
  await add("node_modules", (path) => linkPackages(join(user, ".opencode", "node_modules"), path))
  await add("package-lock.json", (path) => writeLock(join(folder, "package.json"), path))
  await add(".gitignore", (path) => writeFile(path, GENERATED.join("\n")))

  try {
    return await start()
  } finally {
    const ignored = (await Bun.file(join(folder, ".gitignore")).text()).split(/\r?\n/)
    const visible = added.filter((name) => name !== "node_modules" && !ignored.includes(name))
    await Promise.all(visible.map((name) => rm(join(folder, name))))
  }
}

/** A folder of links that ignores itself, so that the project's own plugins and tools find their packages. */
async function linkPackages(installed: string, folder: string): Promise<void> {
  await mkdir(folder)
  await writeFile(join(folder, ".gitignore"), "*")
  const names = existsSync(installed) ? (await readdir(installed)).filter((name) => !name.startsWith(".")) : []
  for (const name of names) linkOrCopy(join(installed, name), join(folder, name))
}

/** The host installs nothing when the lock file names its SDK and every declared package. */
async function writeLock(manifest: string, path: string): Promise<void> {
  const declared = existsSync(manifest) ? await Bun.file(manifest).json() : {}
  const dependencies = { ...declared.dependencies, "@opencode-ai/plugin": "*" }
  await writeFile(path, JSON.stringify({ packages: { "": { ...declared, dependencies } } }))
}
