// A job is all that one chat has changed: its runs, and its agent's own edits.

import { storeFolder } from "../../base/paths.ts"
import type { Project } from "../../base/project.ts"
import { git } from "../../git/git.ts"
import { olderObjects, openStore, type Store } from "../../git/store.ts"
import { type Difference, isSame, type Version } from "../../git/trees.ts"
import { ignoredAmong } from "../../git/untracked.ts"
import { listRuns, type StoredRun } from "../../journal/runs.ts"
import { isSameContent, LINK, savedFile } from "../../landing/contents.ts"
import { whereIs } from "../../run/result.ts"
import type { Run, TaskState } from "../../run/state.ts"
import type { Content, Write } from "../../run/task.ts"
import { topOf } from "../folders.ts"
import { chosenTasks, type Piece, piecesOf } from "../handling/pieces.ts"

export type JobPiece = Piece & { run: Run }

/** A chat's runs in this checkout, oldest first. With no chat, those of the latest that changed anything. */
export function jobOf(
  { repository, checkout, root }: Pick<Project, "repository" | "checkout" | "root">,
  sessionID?: string,
): StoredRun[] {
  const changed = (run: StoredRun): boolean => run.tasks.values().some((state) => whereIs(run, state))
  const runs = listRuns(repository)
    .filter((run) => !run.parent && topOf(run, run.directory) === (checkout ?? root) && changed(run))
    .toArray()
  const chat = sessionID ?? runs[0]?.sessionID
  const own = runs.filter((run) => run.sessionID === chat)
  return own.sort((a, b) => (a.endedAt ?? Infinity) - (b.endedAt ?? Infinity))
}

/** The tasks whose work the user has: not on a branch of the run's own, and not undone. */
export function presentIn(run: Run): TaskState[] {
  const isPresent = (state: TaskState): boolean =>
    whereIs(run, state) === "working-tree" || (whereIs(run, state) === "commits" && run.landing?.land !== "branch")
  return chosenTasks(run, undefined).filter(isPresent)
}

/** A store that reads the objects of all these runs. New ones go to the folder of the run `id`. */
export function storeOfJob(checkout: string, runs: Run[], id: string): Promise<Store> {
  return openStore(
    checkout,
    id,
    runs.flatMap((run) => [storeFolder(run.id, "objects"), ...olderObjects(run.id)]),
  )
}

/** The job's work, oldest first. What file tools wrote is exactly that, whatever else changed in the same files. */
export async function piecesOfJob(store: Store, runs: Run[]): Promise<JobPiece[]> {
  const pieces: JobPiece[] = []
  for (const run of runs) {
    const states = presentIn(run)
    const known = (await piecesOf(store, run, states)).filter(({ by }) => by !== "tools")
    const written = await Promise.all(states.map((state) => writtenBy(store, run, state)))
    pieces.push(...[...known, ...written.flat()].sort((a, b) => a.at - b.at).map((piece) => ({ ...piece, run })))
  }
  return pieces
}

async function writtenBy(store: Store, run: Run, state: TaskState): Promise<Piece[]> {
  const { writes = [], endedAt: at = run.updatedAt } = state
  const ignored = new Set(
    writes.length > 0
      ? await ignoredAmong(
          store.checkout,
          writes.map(({ path }) => path),
        )
      : [],
  )
  async function versionOf(path: string, content: Content | undefined): Promise<Version | undefined> {
    if (!content) return undefined
    const isLink = content.mode === LINK
    const file = savedFile({ ...store, folder: storeFolder(run.id) }, content.hash)
    const hash = await git(
      store.checkout,
      ["hash-object", "-w", isLink ? "--no-filters" : `--path=${path}`, "--", file],
      store,
    )
    return { hash, mode: isLink ? "120000" : content.mode & 0o100 ? "100755" : "100644" }
  }
  // A write that does not start from the last one's result has someone else's edit before it.
  const layers: Difference[][] = []
  for (const [path, own] of Map.groupBy(
    writes.filter(({ path }) => !ignored.has(path)),
    ({ path }) => path,
  )) {
    const chains: Write[] = []
    for (const write of own) {
      const last = chains.at(-1)
      if (last && isSameContent(last.to, write.from)) last.to = write.to
      else chains.push({ ...write })
    }
    for (const [index, { from, to }] of chains.entries()) {
      const [before, after] = await Promise.all([versionOf(path, from), versionOf(path, to)])
      layers[index] = (layers[index] ?? []).concat(isSame(before, after) ? [] : { path, before, after })
    }
  }
  return layers.flatMap((differences) =>
    differences.length > 0 ? { state, at, differences, by: "tools" as const } : [],
  )
}
