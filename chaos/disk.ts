import { mkdirSync, rmSync, statfsSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { codeOf } from "../src/base/errors.ts"

const SIZE = 24 * 2 ** 20

export type Disk = {
  /** Takes all the free space, until the result is disposed of. */
  fill(): Disposable
  isFull(): boolean
  unmount(): void
}

/** A small filesystem of our own at this folder, or undefined where mounting one is not permitted. It fills at `spot`. */
export function mountDisk(folder: string, spot = "."): Disk | undefined {
  if (process.platform !== "linux" || !Bun.which("mount")) return undefined
  mkdirSync(folder, { recursive: true })
  if (!Bun.spawnSync(["mount", "-t", "tmpfs", "-o", `size=${SIZE},mode=700`, "chaos", folder]).success) return undefined
  return {
    fill() {
      const ballast = join(folder, spot, `ballast-${crypto.randomUUID()}`)
      try {
        writeFileSync(ballast, Buffer.alloc(SIZE + 1))
      } catch (error) {
        if (codeOf(error) === "ENOSPC") return { [Symbol.dispose]: () => rmSync(ballast, { force: true }) }
        throw error
      }
      throw new Error(`${folder} did not fill up.`)
    },
    isFull: () => statfsSync(folder).bavail * 4096 < SIZE / 100,
    unmount: () => void Bun.spawnSync(["umount", "--lazy", folder]),
  }
}
