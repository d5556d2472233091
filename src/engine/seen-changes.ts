// What changed in the user's own files while someone worked there, going by snapshots. They do not say who changed it.
import type { Store } from "../git/store.ts"
import type { Snapshot } from "../git/trees.ts"
import type { TaskState } from "../run/state.ts"
import type { Changes, Range } from "../run/task.ts"
import { changesIn } from "../verify/change.ts"

type Earlier = Partial<Pick<TaskState, "written" | "changes">>

/** From a snapshot to that snapshot with the files that `counts` picks as they are now. */
export async function changeSince(store: Store, before: Snapshot, counts: (path: string) => boolean): Promise<Range> {
  const now = await store.snapshot()
  // A file that only one of the two left out would seem to have come or gone.
  const large = new Set([...before.large, ...now.large])
  const all = await store.differences(before.tree, now.tree)
  const changed = all.filter(({ path }) => !large.has(path) && counts(path))
  // Making a tree reads all of it.
  const to = changed.length === all.length ? now.tree : await store.withSide(before.tree, changed, "after")
  return { from: before.tree, to }
}

/** A task's earlier tries and its latest as one change, which ends on the files as they are. */
export async function allTries(store: Store, { changes }: Earlier, latest: Range): Promise<Range> {
  const tries = await Promise.all((changes?.seen ?? []).toReversed().map(({ from, to }) => store.differences(from, to)))
  return { from: await store.withSide(latest.from, tries.flat(), "before"), to: latest.to }
}

/** What a result says of them, and the one change that they make. Whatever no file tool wrote is `unsure`. */
export async function changesSeen(
  store: Store,
  earlier: Earlier,
  latest: Range,
): Promise<{ changes: Changes & { seen: Range[] }; whole: Range }> {
  const { written = [], changes: { seen = [] } = {} } = earlier
  const whole = await allTries(store, earlier, latest)
  const found = await changesIn(store, whole)
  const byTools = new Set(written)
  const changes = {
    ...found,
    files: [...new Set([...found.files, ...written])],
    unsure: found.files.filter((file) => !byTools.has(file)),
    seen: latest.from === latest.to ? seen : [...seen, latest],
  }
  return { changes, whole }
}
