import { join } from "node:path"
import { matchesAny } from "../../base/globs.ts"
import { checkoutOf } from "../../base/project.ts"
import { commitOf } from "../../git/git.ts"
import { differencesBetween } from "../../git/trees.ts"
import { protectionIn } from "../../verify/protection.ts"
import { snapshotFolder, topOf } from "../folders.ts"
import { type LiveTask, notice } from "../live.ts"
import { lastWrite, versionOf } from "./file-versions.ts"
import { restoredHint, restoredNotice } from "./protected-files.ts"

const MOVES_HEAD = /\bgit\b.*\b(commit|checkout|switch|reset|revert|merge|rebase|pull|cherry-pick)\b/

type SharedProtection = {
  beforeUnknownChange(command: string): Promise<void>
  afterStep(): Promise<void>
  hints(): string[]
}

/**
 * Holds a task in the shared checkout to its `protect`. Only what changes while its own tools run is put back, since
 * the user and other tasks may edit the same files.
 */
export function sharedProtection(task: LiveTask): SharedProtection {
  const { run } = task.live
  const { protect } = task.state.task
  const name = (): string => crypto.randomUUID().slice(0, 8)
  // Seen from the top, a session's folder that git ignores would have no files.
  const fromTop = protect?.some((glob) => glob.startsWith(".."))
  const protection =
    protect &&
    protectionIn({
      directory: fromTop ? topOf(run, run.directory) : run.directory,
      isProtected: matchesAny(protect, fromTop ? run.folder : ""),
      versionOf,
      copies: join(snapshotFolder(run.id), `protected-${name()}`),
    })
  const restored = new Set<string>()
  const checkout = checkoutOf(run.directory)
  const head = async (): Promise<string | undefined> =>
    checkout && Bun.which("git") ? commitOf(checkout, "HEAD") : undefined
  let step: { since: number; looked: Promise<[string | undefined, unknown]>; movesHead?: true } | undefined

  /** A landing, or the user's own commit, pull or switch, must not be undone in their working tree. */
  async function committedSince(before: string | undefined): Promise<string[]> {
    const now = await head()
    if (!checkout || !before || !now || now === before) return []
    return (await differencesBetween(checkout, before, now)).map(({ path }) => join(checkout, path))
  }

  return {
    async beforeUnknownChange(command) {
      if (!protection) return
      step ??= { since: Date.now(), looked: Promise.all([head(), protection.look()]) }
      if (MOVES_HEAD.test(command)) step.movesHead = true
      await step.looked
    },
    async afterStep() {
      const ended = step
      step = undefined
      if (!protection || !ended) return
      const [before] = await ended.looked
      const committed = new Set(ended.movesHead ? [] : await committedSince(before))
      // Beside the run's own folder, which goes when the run succeeds.
      const rescue = join(snapshotFolder(`${run.id}-protected`), name())
      const files = await protection.restore(
        rescue,
        (path) => committed.has(path) || (lastWrite(path)?.at ?? 0) >= ended.since,
      )
      for (const file of files) restored.add(file)
      if (files.length > 0) notice(task, restoredNotice(files, rescue))
    },
    hints: () => restoredHint([...restored]),
  }
}
