import { realpathSync } from "node:fs"
import { homedir } from "node:os"
import { dirname, join, relative, resolve, sep } from "node:path"
import { isInside, realPathOf } from "../base/paths.ts"
import { checkoutOf } from "../base/project.ts"
import type { ToolCall } from "../host/port.ts"

/** The host's file permissions, for one tool call. Nothing is asked twice, and a refusal rejects. */
export type Access = {
  /** Asks only when the folder is outside the project. */
  enter(realFolder: string): Promise<void>
  /** Gives the path with symlinks resolved, which is the one to open. */
  read(path: string): Promise<string>
}

export function accessFor(call: ToolCall): Access {
  const directory = realpathSync(call.directory)
  const project = checkoutOf(directory) ?? directory
  const answers = new Map<string, Promise<void>>()

  function askOnce(permission: string, pattern: string, metadata?: Record<string, unknown>): Promise<void> {
    const key = `${permission} ${pattern}`
    const answer = answers.get(key) ?? call.permit({ permission, patterns: [pattern], metadata })
    answers.set(key, answer)
    return answer
  }

  async function enter(folder: string): Promise<void> {
    if (isInside(project, folder)) return
    await askOnce("external_directory", join(folder, "*"), { filepath: folder, parentDir: folder })
  }

  return {
    enter,
    async read(path) {
      const real = await realPathOf(path)
      await enter(dirname(real))
      // Both names count: a link may give a secret a harmless name, or a secret's name to any file.
      await askOnce("read", real)
      await askOnce("read", path)
      return real
    },
  }
}

export function resolvePath(directory: string, path: string): string {
  return resolve(
    directory,
    path.replace(/^~(?=$|[\\/])/, () => homedir()),
  )
}

/** Relative to the session's folder when it is inside it. */
export function shownPath(directory: string, path: string): string {
  return isInside(directory, path) ? relative(directory, path).replaceAll(sep, "/") : path
}
