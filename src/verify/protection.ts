import { existsSync } from "node:fs"
import { cp, rm } from "node:fs/promises"
import { join } from "node:path"
import { listFiles } from "../git/files.ts"

const LITTER = /(^|\/)(node_modules|__pycache__)\//

export type Protection = {
  /** Notes how the protected files are now. */
  look(): Promise<void>
  /**
   * Puts back those that differ from the last look and are not `excused`, and gives their paths. What they held goes
   * to `rescue`, in case that was the user's doing.
   */
  restore(rescue: string, excused: (path: string) => boolean): Promise<string[]>
}

type Place = {
  directory: string
  isProtected(path: string): boolean
  versionOf(path: string): string
  /** Holds copies of the files as they were. */
  copies: string
}

/** Guards files in a folder that others work in too, and that may be in no repository. */
export function protectionIn({ directory, isProtected, versionOf, copies }: Place): Protection {
  let versions = new Map<string, string>()

  async function current(): Promise<Map<string, string>> {
    const files = (await listFiles(directory)).filter((file) => isProtected(file) && !LITTER.test(file))
    const present = files.filter((file) => existsSync(join(directory, file)))
    return new Map(present.map((file) => [file, versionOf(join(directory, file))]))
  }

  const copy = (file: string, from: string, to: string): Promise<void> =>
    cp(join(from, file), join(to, file), { recursive: true, verbatimSymlinks: true })

  async function isSame(file: string): Promise<boolean> {
    const [before, after] = await Promise.all([copies, directory].map((folder) => Bun.file(join(folder, file)).bytes()))
    return Bun.deepEquals(before, after)
  }

  return {
    async look() {
      const now = await current()
      for (const [file, version] of now) if (versions.get(file) !== version) await copy(file, directory, copies)
      versions = now
    },
    async restore(rescue, excused) {
      const now = await current()
      const restored: string[] = []
      for (const file of new Set([...versions.keys(), ...now.keys()])) {
        const [was, is] = [versions.get(file), now.get(file)]
        if (was === is || excused(join(directory, file)) || (was && is && (await isSame(file)))) continue
        if (is) await copy(file, directory, rescue)
        await (was ? copy(file, copies, directory) : rm(join(directory, file)))
        restored.push(file)
      }
      return restored
    },
  }
}
