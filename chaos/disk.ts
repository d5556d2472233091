import { appendFileSync, mkdirSync, rmSync, statfsSync } from "node:fs"
import { join } from "node:path"
import { codeOf } from "../src/base/errors.ts"

const SIZE = 24 * 2 ** 20
const REFILL_MS = 5
const ZEROS = Buffer.alloc(SIZE + 1)

export type Disk = {
  /** Takes all the free space, and any that is freed, until the result is disposed of. */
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
      takeAll(ballast)
      const timer = setInterval(() => takeAll(ballast), REFILL_MS)
      return {
        [Symbol.dispose]() {
          clearInterval(timer)
          rmSync(ballast, { force: true })
        },
      }
    },
    isFull: () => statfsSync(folder).bavail * 4096 < SIZE / 100,
    unmount: () => void Bun.spawnSync(["umount", "--lazy", folder]),
  }
}

function takeAll(ballast: string): void {
  try {
    appendFileSync(ballast, ZEROS)
  } catch (error) {
    if (codeOf(error) === "ENOSPC") return
    throw error
  }
  throw new Error(`The disk of ${ballast} did not fill up.`)
}
