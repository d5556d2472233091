// Records what file tools write in the user's own files, byte for byte, as it happens.
import { join, relative, sep } from "node:path"
import { isInside, realPathOf } from "../base/paths.ts"
import type { Shelf } from "../git/store.ts"
import { contentOf, isSameContent, save } from "../landing/contents.ts"
import type { Content, Write } from "../run/task.ts"

export type WriteRecorder = {
  before(paths: string[]): Promise<void>
  /** With no paths, all that are pending: a tool that fails is never reported, and may have written some. */
  after(paths?: string[]): Promise<void>
}

/** A data folder that cannot be written must neither stop the work nor hide it, so `unsaved` only hears of that. */
export function writeRecorder(
  shelf: Shelf,
  wrote: (write: Write) => void,
  unsaved: (path: string, error: unknown) => void,
): WriteRecorder {
  const { checkout: top } = shelf
  const pending = new Map<string, Content | undefined>()

  async function filesOf(paths: string[]): Promise<string[]> {
    const real = await Promise.all(paths.map(realPathOf))
    return real.filter((path) => isInside(top, path)).map((path) => relative(top, path).replaceAll(sep, "/"))
  }

  function saved(path: string): Promise<Content | undefined> {
    return save(shelf, join(top, path)).catch((error) => {
      unsaved(path, error)
      return contentOf(join(top, path))
    })
  }

  return {
    async before(paths) {
      for (const path of await filesOf(paths)) if (!pending.has(path)) pending.set(path, await saved(path))
    },
    async after(paths) {
      for (const path of paths ? await filesOf(paths) : [...pending.keys()]) {
        const from = pending.get(path)
        if (!pending.delete(path)) continue
        const to = await saved(path)
        if (!isSameContent(from, to)) wrote({ path, from, to })
      }
    },
  }
}
