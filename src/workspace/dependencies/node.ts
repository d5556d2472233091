import { existsSync } from "node:fs"
import { join, posix } from "node:path"
import { folderOf, foldersUp } from "../paths.ts"
import { firstWith, isSample } from "./files.ts"
import { findManager, MANAGERS, type Manager, NPM, YARN_BERRY_UPDATE } from "./managers.ts"
import { dependencyNames, readManifest, stringsIn, tableAt } from "./manifests.ts"
import type { Change, Files, Install, Marker, Source } from "./types.ts"

/** Patches belong to the package that holds their folder. */
const PATCHES = /(^|\/)(\.yarn\/)?patches$/

export async function nodeInstalls({ checkout }: Source, { paths, after }: Change): Promise<Install[]> {
  const roots = new Set<string>()
  for (const folder of new Set(paths.map((path) => folderOf(path).replace(PATCHES, "")))) {
    const root = await installRoot(after, folder)
    if ((await firstWith(after, [root], ["package.json"])) === undefined) continue
    const isInstalled = ["node_modules", ".pnp.cjs"].some((name) => existsSync(join(checkout, root, name)))
    const hasDependencies = dependencyNames(await readManifest(after, folder)).length > 0
    if (isInstalled || (hasDependencies && !isSample(`${root}/`))) roots.add(root)
  }
  return Promise.all(
    [...roots].map(async (folder) => {
      const manager = await managerAt(checkout, after, folder)
      return {
        id: `node ${folder}`,
        folder,
        markers: markersAt(join(checkout, folder)),
        advice: `${manager.name} install`,
        command: await updateCommand(manager, after, folder),
      }
    }),
  )
}

/** The top of the monorepo that this package is a member of, else its own folder. */
export async function installRoot(files: Files, folder: string): Promise<string> {
  for (const above of foldersUp(folder).slice(1)) {
    const { workspaces } = await readManifest(files, above)
    const { packages } = await readManifest(files, above, "pnpm-workspace.yaml")
    const patterns = stringsIn(packages ?? tableAt(workspaces).packages ?? workspaces)
    const member = above ? folder.slice(above.length + 1) : folder
    const matching = patterns.filter((pattern) =>
      new Bun.Glob(posix.join(pattern.replace(/^!/, ""), ".").replace(/\/$/, "")).match(member),
    )
    if (matching.length > 0 && !matching.some((pattern) => pattern.startsWith("!"))) return above
  }
  return folder
}

/** Of several lock files, the one that the user installed from counts. One that git ignores is only in the checkout. */
export async function managerAt(checkout: string, files: Files, root: string): Promise<Manager> {
  const { packageManager } = await readManifest(files, root)
  const inCheckout = (name: string): boolean => existsSync(join(checkout, root, name))
  const present: string[] = []
  for (const lock of MANAGERS.flatMap(({ locks }) => locks)) {
    if ((await files(posix.join(root, lock))) !== undefined) present.push(lock)
  }
  const used = MANAGERS.find(({ state }) => state.some(inCheckout))
  const usedLocks = present.filter((lock) => used?.locks.includes(lock))
  const locks = usedLocks.length > 0 ? usedLocks : present
  const hasLock = (lock: string): boolean => (locks.length > 0 ? locks.includes(lock) : inCheckout(lock))
  return findManager(packageManager, hasLock) ?? used ?? NPM
}

async function updateCommand({ name, update }: Manager, files: Files, root: string): Promise<string> {
  const lacks = async (file: string): Promise<boolean> => (await files(posix.join(root, file))) === undefined
  // A lock file that the project does not keep would be taken for the task's work.
  if (name === "pnpm" && (await lacks("pnpm-lock.yaml"))) return `${update} --no-lockfile`
  if (name !== "yarn") return update
  const { packageManager } = await readManifest(files, root)
  const lock = (await files(posix.join(root, "yarn.lock"))) ?? ""
  return /^yarn@(?!1\.)/.test(String(packageManager)) || /^__metadata:/m.test(lock) ? YARN_BERRY_UPDATE : update
}

/** Bun keeps no state file, so there the packages' own folders stand for it. Tools keep their caches in dot folders. */
function markersAt(root: string): Marker[] {
  const state = MANAGERS.flatMap((manager) => manager.state).map((name) => ({ path: join(root, name) }))
  if (state.some(({ path }) => existsSync(path))) return state
  const folders = ["node_modules", "node_modules/.bun"]
  return [...state, ...folders.map((name) => ({ path: join(root, name), pattern: "[!.]*" }))]
}
