// A job is all that one chat has changed: its runs, and its agent's own edits.

import { storeFolder } from "../../base/paths.ts"
import type { Project } from "../../base/project.ts"
import { git, tryGit } from "../../git/git.ts"
import { olderObjects, openStore, type Store } from "../../git/store.ts"
import { type Difference, pathsOf, type Version } from "../../git/trees.ts"
import { ignoredAmong } from "../../git/untracked.ts"
import { listRuns, runsWith, type StoredRun } from "../../journal/runs.ts"
import { isSameContent, LINK, savedFile } from "../../landing/contents.ts"
import { whereIs } from "../../run/result.ts"
import type { Run, TaskState } from "../../run/state.ts"
import type { Content, Write } from "../../run/task.ts"
import { chosenTasks, type Piece, piecesOf } from "../actions/pieces.ts"
import { topOf } from "../folders.ts"

export type JobPiece = Piece & { run: Run }

/** A chat's runs in this checkout, oldest first. With no chat, those of the latest that changed anything. */
export function jobOf(
  { repository, checkout, root }: Pick<Project, "repository" | "checkout" | "root">,
  sessionID?: string,
): StoredRun[] {
  const changed = (run: StoredRun): boolean => run.tasks.values().some((state) => whereIs(run, state))
  const counts = (run: StoredRun): boolean =>
    !run.parent && topOf(run, run.directory) === (checkout ?? root) && changed(run)
  const chat = sessionID ?? listRuns(repository).find(counts)?.sessionID
  const own = chat === undefined ? [] : runsWith(repository, "sessionID", chat).filter(counts)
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

/** The job's work, oldest first. What file tools wrote is exactly that, and what else changed in those files is apart. */
export async function piecesOfJob(store: Store, runs: Run[]): Promise<JobPiece[]> {
  const pieces: JobPiece[] = []
  for (const run of runs) {
    const states = presentIn(run)
    const { tools = [], known = [] } = Object.groupBy(await piecesOf(store, run, states), ({ by }) =>
      by === "tools" ? by : "known",
    )
    const seenOf = (state: TaskState): Difference[] =>
      tools.flatMap((piece) => (piece.state === state ? piece.differences : []))
    const written = await Promise.all(states.map((state) => writtenBy(store, run, state, seenOf(state))))
    pieces.push(...[...known, ...written.flat()].sort((a, b) => a.at - b.at).map((piece) => ({ ...piece, run })))
  }
  return pieces
}

/**
 * Splits a task's work in place into what its file tools wrote, and what someone else did to the same files before,
 * between and after. `seen` is how those files differ between the snapshots around the work.
 */
async function writtenBy(store: Store, run: Run, state: TaskState, seen: Difference[]): Promise<Piece[]> {
  const { writes = [], changes, endedAt: at = run.updatedAt } = state
  const ignored = new Set(await ignoredAmong(store.checkout, pathsOf(writes)))
  const fileOf = ({ hash }: Content): string => savedFile({ ...store, folder: storeFolder(run.id) }, hash)
  const saved = writes.flatMap(({ path, from, to }) => (ignored.has(path) ? [] : [from ?? [], to ?? []].flat()))
  const unfiltered = await hashesOf(store, saved.map(fileOf))
  const seenIn = Map.groupBy(seen, ({ path }) => path)
  async function versionOf(path: string, content: Content | undefined): Promise<Version | undefined> {
    if (!content) return undefined
    const isLink = content.mode === LINK
    const file = fileOf(content)
    // Git's filters take a process for each file. Bytes that a snapshot holds as they are need none.
    const held = seenIn.get(path)?.flatMap(({ before, after }) => [before?.hash, after?.hash])
    const hash =
      held?.find((each) => each && each === unfiltered.get(file)) ??
      (await git(store.checkout, ["hash-object", "-w", isLink ? "--no-filters" : `--path=${path}`, "--", file], store))
    return { hash, mode: isLink ? "120000" : content.mode & 0o100 ? "100755" : "100644" }
  }
  // A write that does not start from the last one's result has someone else's edit before it, so the layers alternate.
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
    const versions = await Promise.all(chains.flatMap(({ from, to }) => [versionOf(path, from), versionOf(path, to)]))
    const snapshots = seenIn.get(path) ?? []
    const wasSeen = changes?.seen && changes.files.includes(path)
    // Such as a scratch file that the shell removed again.
    if (wasSeen && snapshots.length === 0) continue
    const stages = wasSeen
      ? [snapshots[0]?.before, ...versions, snapshots.at(-1)?.after]
      : [versions[0], ...versions, versions.at(-1)]
    for (const [index, after] of stages.slice(1).entries()) {
      const before = stages[index]
      layers[index] = (layers[index] ?? []).concat(before?.hash === after?.hash ? [] : { path, before, after })
    }
  }
  return layers.flatMap((differences, index): Piece[] =>
    differences.length > 0 ? [{ state, at, differences, by: index % 2 === 0 ? "unknown" : "tools" }] : [],
  )
}

/** Git stops at a file that it cannot read, and the rest then have none. */
async function hashesOf({ checkout, env }: Store, files: string[]): Promise<Map<string, string | undefined>> {
  if (files.length === 0) return new Map()
  const input = files.map((file) => `${JSON.stringify(file)}\n`).join("")
  const { stdout } = await tryGit(checkout, ["hash-object", "--no-filters", "--stdin-paths"], { env, input })
  const hashes = stdout.split("\n")
  return new Map(files.map((file, index) => [file, hashes[index]]))
}
