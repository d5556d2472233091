// Keeps the journal in step with the moves of the user's files, which are recorded in the store first.
import { existsSync } from "node:fs"
import { rm } from "node:fs/promises"
import { checkoutOf } from "../../base/project.ts"
import { withLock } from "../../git/lock.ts"
import { openStore, type RunStorage, type Store, storageOf } from "../../git/store.ts"
import { appendEvent } from "../../journal/runs.ts"
import { completedMoves, endPendingMove, pendingFile } from "../../landing/move.ts"
import type { RunEvent } from "../../run/events.ts"
import type { Run } from "../../run/state.ts"
import { workFile } from "../../workspace/kept.ts"
import { taskFolder, topOf } from "../folders.ts"

export async function storeOf({ id, landing, directory }: Run): Promise<Store> {
  const checkout = landing?.checkout ?? checkoutOf(directory)
  if (!checkout) throw new Error(`${id} did not work in a git repository, so there is no diff of its changes.`)
  return openStore(checkout, id)
}

/** Journals the events of the completed moves that the journal lacks. */
export async function recordMoves(storage: RunStorage, run: Run, append: (event: RunEvent) => void): Promise<void> {
  for (const { events } of await completedMoves(storage, run.moves)) {
    // Work that the user has must not come again with what a continued child adds.
    const arrived = events.flatMap((event) => (event.type === "handed-over" ? event.landings : []))
    await Promise.all(arrived.map(({ task }) => rm(workFile(taskFolder(run, task)), { force: true })))
    for (const event of events) if (!("task" in event) || run.tasks.has(event.task ?? "")) append(event)
    append({ type: "move-recorded", move: run.moves + 1 })
  }
}

/** For a run that this process has claimed: ends a move that was cut short, and journals those that the journal lacks. */
export async function recoverMoves(run: Run): Promise<void> {
  const storage = storageOf(topOf(run, run.directory), run.id)
  if (existsSync(pendingFile(storage.folder))) await withLock(storage.checkout, () => endPendingMove(storage))
  await recordMoves(storage, run, (event) => appendEvent(run, event))
}
