import { join } from "node:path"
import { matchesAny } from "../../base/globs.ts"
import { protectionIn } from "../../verify/protection.ts"
import { snapshotFolder } from "../folders.ts"
import { type LiveTask, notice } from "../live.ts"
import { lastWrite, versionOf } from "./file-versions.ts"
import { restoredHint, restoredNotice } from "./protected-files.ts"

type SharedProtection = { beforeUnknownChange(): Promise<void>; afterStep(): Promise<void>; hints(): string[] }

/**
 * Holds a task in the shared checkout to its `protect`. Only what changes while its own tools run is put back, since
 * the user and other tasks may edit the same files.
 */
export function sharedProtection(task: LiveTask): SharedProtection {
  const { run } = task.live
  const { protect } = task.state.task
  const name = (): string => crypto.randomUUID().slice(0, 8)
  const protection =
    protect &&
    protectionIn({
      directory: run.directory,
      isProtected: matchesAny(protect),
      versionOf,
      copies: join(snapshotFolder(run.id), `protected-${name()}`),
    })
  const restored = new Set<string>()
  let step: { since: number; looked: Promise<void> } | undefined

  return {
    async beforeUnknownChange() {
      if (protection) step ??= { since: Date.now(), looked: protection.look() }
      await step?.looked
    },
    async afterStep() {
      const ended = step
      step = undefined
      if (!protection || !ended) return
      await ended.looked
      // Beside the run's own folder, which goes when the run succeeds.
      const rescue = join(snapshotFolder(`${run.id}-protected`), name())
      const files = await protection.restore(rescue, (path) => (lastWrite(path)?.at ?? 0) >= ended.since)
      for (const file of files) restored.add(file)
      if (files.length > 0) notice(task, restoredNotice(files, rescue))
    },
    hints: () => restoredHint([...restored]),
  }
}
