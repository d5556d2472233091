import { relative, sep } from "node:path"
import restoredText from "../../../rules/tasks/protected-restored.md" with { type: "text" }
import refusalText from "../../../rules/tasks/protected-write.md" with { type: "text" }
import { listed } from "../../base/format.ts"
import { matchesAny } from "../../base/globs.ts"
import { isInside } from "../../base/paths.ts"
import { fill } from "../../base/template.ts"
import type { Run } from "../../run/state.ts"
import type { Task } from "../../run/task.ts"
import { topOf } from "../folders.ts"

/** For paths from the top of the checkout. Undefined when the task protects nothing. */
export function protectedIn({ folder }: Run, { protect }: Task): ((path: string) => boolean) | undefined {
  return protect && matchesAny(protect, folder)
}

/** For a file tool that is about to write these absolute paths in the task's `directory`. */
export function protectionRefusal(run: Run, task: Task, directory: string, paths: string[]): string | undefined {
  const top = topOf(run, directory)
  const isProtected = protectedIn(run, task)
  const files = paths
    .filter((path) => isInside(top, path) && isProtected?.(relative(top, path).replaceAll(sep, "/")))
    .map((path) => relative(directory, path).replaceAll(sep, "/"))
  return files.length > 0 ? fill(refusalText, { files: listed(files) }) : undefined
}

export function restoredHint(files: string[]): string[] {
  return files.length > 0 ? [fill(restoredText, { files: listed(files) })] : []
}

export function restoredNotice(files: string[]): string {
  return `Protected files were changed while it worked, and were put back: ${listed(files)}.`
}
