import { existsSync } from "node:fs"
import { mkdir, readdir, rename } from "node:fs/promises"
import { dirname, join } from "node:path"
import { emptyFolder, removeTree } from "../base/folders.ts"
import { startProcess } from "../base/spawn.ts"
import { evict, tryEvict } from "./leasing.ts"
import { type Slot, slotsIn, trashOf, trySlot } from "./pool.ts"

const IDLE_DAYS = 7

/** A pool's workspaces that hold files and are not in use, the one used last first. Each is locked in its turn. */
export async function* idleWorkspaces(pool: string): AsyncGenerator<Slot & { usedAt: number }> {
  for (const { directory, usedAt } of await slotsIn(pool)) {
    using slot = usedAt > 0 ? trySlot(directory) : undefined
    if (slot) yield { ...slot, usedAt }
  }
}

/** Frees a pool's idle workspaces but the `keep` that were used last, and those too once they are old. */
export async function trimPool(
  pool: string,
  keep: number,
  freeing?: (directory: string) => Promise<void>,
): Promise<void> {
  let kept = 0
  for await (const slot of idleWorkspaces(pool)) {
    if (Date.now() - slot.usedAt < IDLE_DAYS * 86_400_000 && ++kept <= keep) continue
    if (!(await tryEvict(slot))) continue
    await freeing?.(slot.directory)
    await moveToTrash(slot)
    await freeWorkspace(slot)
  }
  if (existsSync(trashOf(pool))) await removeInBackground(trashOf(pool))
}

/** It takes a moment, so that a process which is about to end leaves no workspace half removed. */
async function moveToTrash({ directory, state }: Slot): Promise<void> {
  const trash = trashOf(dirname(directory))
  await mkdir(trash, { recursive: true })
  for (const folder of [directory, state].filter((each) => existsSync(each))) {
    // What cannot be moved is removed in place.
    for (const name of await readdir(folder))
      await rename(join(folder, name), join(trash, crypto.randomUUID())).catch(() => {})
  }
}

/** This outlasts `opencode run`, and keeps no result waiting. */
async function removeInBackground(folder: string): Promise<void> {
  if (process.platform === "win32") return removeTree(folder)
  const script = 'rm -rf "$0" || { chmod -R u+rwx "$0"; rm -rf "$0"; }'
  startProcess(["sh", "-c", script, folder], { stdio: ["ignore", "ignore", "ignore"], detached: true }).unref()
}

/** The empty folder stays, because the hosts' sessions and OpenCode 2's file watchers are bound to it. */
export async function freeWorkspace(slot: Slot): Promise<void> {
  await evict(slot)
  await emptyFolder(slot.directory)
  await emptyFolder(slot.state)
}
