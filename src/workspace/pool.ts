import { existsSync } from "node:fs"
import { mkdir, readdir, realpath, stat, writeFile } from "node:fs/promises"
import { basename, dirname, join } from "node:path"
import { removeTree } from "../base/folders.ts"
import { tryLock } from "../base/lock.ts"
import { allWorkspacesFolders, workspacesFolder } from "../base/paths.ts"
import { checkoutOf, type Project } from "../base/project.ts"
import { namesIn } from "./environment/files.ts"

const STATE = ".state"
/** A pool's name is a CRC in base 36. */
const POOL = /^[0-9a-z]{1,7}$/
const TRASH = ".trash"

/** A folder of the pool, held by one user at a time. `state` is a folder beside it that no child works in. */
export type Slot = Disposable & { directory: string; state: string }

export async function allPools(): Promise<string[]> {
  const pools = allWorkspacesFolders().flatMap((folder) =>
    namesIn(folder).flatMap((name) => (POOL.test(name) ? join(folder, name) : [])),
  )
  return [...new Set(await Promise.all(pools.map((pool) => realpath(pool))))]
}

/** Each checkout has a pool of its own, since each has its own installed files. */
export function poolOf({ checkout, root }: Project): string {
  return join(workspacesFolder(), Bun.hash.crc32(checkout ?? root).toString(36))
}

/**
 * Takes the preferred folder if it is free, else the free one that was used last, else a new one. Names are used
 * again, because OpenCode 2 keeps an instance for every path that it has seen.
 */
export async function takeSlot(project: Project, preferred?: string): Promise<Slot> {
  await mkdir(poolOf(project), { recursive: true, mode: 0o700 })
  // In a home folder under git, the workspaces would pass for the user's new files.
  if (checkoutOf(workspacesFolder())) await writeFile(join(workspacesFolder(), ".gitignore"), "/*\n")
  const pool = await realpath(poolOf(project))
  const known = (await slotsIn(pool)).map(({ directory }) => directory)
  for (const directory of [...known.filter((each) => each === preferred), ...known]) {
    const slot = trySlot(directory)
    if (slot) return slot
  }
  // Short and plain, for the sake of shebang lines and socket paths.
  const name = basename(project.checkout ?? project.root).match(/[a-z0-9][\w-]{0,19}/i)?.[0] ?? "work"
  for (let number = 1; ; number++) {
    const directory = join(pool, `${name}-${number}`)
    await mkdir(stateOf(directory), { recursive: true })
    const slot = trySlot(directory)
    if (slot) return slot
  }
}

/** Removes what a task put above its workspace. Tools would find a `../node_modules` from there, and not from the checkout. */
export async function removeStrays({ directory }: Slot): Promise<void> {
  const pool = dirname(directory)
  // The links there are to OpenCode's config, and are tended with it.
  const entries = await readdir(pool, { withFileTypes: true })
  const names = entries.flatMap((entry) => (entry.isSymbolicLink() ? [] : entry.name))
  // A slot's state is made before anything else of it.
  const isSlots = (name: string): boolean => existsSync(stateOf(join(pool, name.split(".")[0] as string)))
  const strays = [
    ...names.filter((name) => name !== TRASH && !isSlots(name)).map((name) => join(pool, name)),
    // No more than this, since the user may have linked that folder to one that holds other things.
    join(workspacesFolder(), "node_modules"),
  ]
  await Promise.all(strays.map(removeTree))
}

/** Holds the files of a pool's freed workspaces while they are being removed. */
export function trashOf(pool: string): string {
  return join(pool, TRASH)
}

/** Undefined while the folder is in use, or when it is none of a pool's. */
export function trySlot(directory: string): Slot | undefined {
  const state = stateOf(directory)
  const lock = existsSync(state) ? tryLock(lockFile(directory)) : undefined
  return lock && { directory, state, [Symbol.dispose]: () => lock[Symbol.dispose]() }
}

export function stateOf(directory: string): string {
  return directory + STATE
}

/** A pool's folders, the one used last first. `usedAt` is 0 for one that has been emptied. */
export async function slotsIn(pool: string): Promise<{ directory: string; usedAt: number }[]> {
  const states = (await readdir(pool)).filter((name) => name.endsWith(STATE))
  const slots = states.map(async (name) => {
    const used = await stat(join(pool, name, "used")).catch(() => undefined)
    return { directory: join(pool, basename(name, STATE)), usedAt: used?.mtimeMs ?? 0 }
  })
  return (await Promise.all(slots)).sort((a, b) => b.usedAt - a.usedAt)
}

/** Notes the time, and for `opencode-ultra clean` whose workspace this is. */
export function markUsed({ state }: Slot, checkout: string): Promise<void> {
  return writeFile(join(state, "used"), checkout)
}

export function checkoutServedBy(directory: string): Promise<string> {
  return Bun.file(join(stateOf(directory), "used")).text()
}

/** Outside the state folder, which gets emptied: a lock on a removed file keeps nobody out. */
function lockFile(directory: string): string {
  return `${directory}.lock`
}
