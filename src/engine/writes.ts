// Records what file tools write in the user's own files, byte for byte, as it happens.
import { join, relative, sep } from "node:path"
import pLimit from "p-limit"
import { isInside, realPathOf } from "../base/paths.ts"
import type { RunStorage } from "../git/store.ts"
import { contentOf, isSameContent, save } from "../landing/contents.ts"
import type { Content, Write } from "../run/task.ts"

export type WriteRecorder = {
  before(paths: string[]): Promise<void>
  /**
   * With no paths, a step has ended. A call that was refused, failed or was stopped is never reported, and is not
   * recorded: the user may be who changed its file, while the prompt was open.
   */
  after(paths?: string[]): Promise<void>
  /** Whether some call has not been reported. */
  isWaiting(): boolean
}

/** When a copy cannot be saved, `unsaved` is told, and the write still goes ahead and is recorded. */
export function writeRecorder(
  storage: RunStorage,
  wrote: (write: Write) => void,
  unsaved: (path: string, error: unknown) => void,
): WriteRecorder {
  const { checkout: top } = storage
  /** The hosts run one step's calls side by side, so several may be at work on one file. */
  const pending = new Map<string, { from: Content | undefined; calls: number }>()
  const inOrder = pLimit(1)

  async function filesOf(paths: string[]): Promise<string[]> {
    const real = await Promise.all(paths.map(realPathOf))
    return real.filter((path) => isInside(top, path)).map((path) => relative(top, path).replaceAll(sep, "/"))
  }

  function saved(path: string): Promise<Content | undefined> {
    return save(storage, join(top, path)).catch((error) => {
      unsaved(path, error)
      return contentOf(join(top, path))
    })
  }

  async function before(paths: string[]): Promise<void> {
    for (const path of await filesOf(paths)) {
      const { from, calls } = pending.get(path) ?? { from: await saved(path), calls: 0 }
      pending.set(path, { from, calls: calls + 1 })
    }
  }

  async function after(paths?: string[]): Promise<void> {
    if (!paths) return pending.clear()
    for (const path of await filesOf(paths)) {
      const open = pending.get(path)
      if (!open) continue
      const to = await saved(path)
      if (open.calls > 1) pending.set(path, { from: to, calls: open.calls - 1 })
      else pending.delete(path)
      if (!isSameContent(open.from, to)) wrote({ path, from: open.from, to })
    }
  }

  return {
    before: (paths) => inOrder(before, paths),
    after: (paths) => inOrder(after, paths),
    isWaiting: () => pending.size > 0,
  }
}
