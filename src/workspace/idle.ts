import { emptyFolder } from "../base/folders.ts"
import { evict, tryEvict } from "./leasing.ts"
import { type Slot, slotsIn, trySlot } from "./pool.ts"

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
    await freeWorkspace(slot)
  }
}

/** The empty folder stays, because the hosts' sessions and OpenCode 2's file watchers are bound to it. */
export async function freeWorkspace(slot: Slot): Promise<void> {
  await evict(slot)
  await emptyFolder(slot.directory)
  await emptyFolder(slot.state)
}
